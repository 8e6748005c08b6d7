"""Whether a folder is on this machine's own disk."""

from pathlib import Path

import psutil

_LOCAL = frozenset("ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs tmpfs overlay apfs hfs ntfs refs".split())


def is_local(folder: Path) -> bool:
    """False for a network folder, and for any kind of file system that is not known to be local."""
    folder = folder.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.lower() in _LOCAL and "remote" not in nearest.opts.split(",")
