"""Linux namespaces that stand in for a cluster's own network and machines.

The network has loopback only, so that no daemon can reach or be reached from outside (MapReduce binds some ports to
every interface, whatever it is told), and fixed ports cannot clash. All processes end when the first one does.
"""

import os
import shlex
import subprocess
import time
from pathlib import Path

AS_ROOT = os.geteuid() == 0
NAMESPACES = ["--net", "--uts", "--mount"]
PATIENCE_SECONDS = 300


class Sandbox:
    def __init__(self, folder: Path, hidden: list[Path]):
        """Daemons keep their files and logs in `folder`, and find each `hidden` folder empty."""
        self.folder = folder
        self.hidden = hidden
        self.daemons = {}
        user = [] if AS_ROOT else ["--map-root-user"]
        # The shell waits on its input, so the sandbox ends even if pytest is killed.
        script = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && hostname localhost && echo ready && read -r _"
        self.first = subprocess.Popen(
            ["unshare", *user, *NAMESPACES, "--pid", "--fork", "--mount-proc", "bash", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if self.first.stdout.readline() != b"ready\n":
            raise RuntimeError("The test cluster needs Linux namespaces: run as root, or allow them to ordinary users.")

    def close(self):
        self.first.communicate()

    def enter(self, folder):
        """What to put before a command to run it inside, in `folder`."""
        user = [] if AS_ROOT else ["--user", "--preserve-credentials"]
        pid = f"--pid=/proc/{self.first.pid}/ns/pid_for_children"
        return ["nsenter", f"--target={self.first.pid}", *user, *NAMESPACES, pid, "env", f"--chdir={folder}"]

    def on_node(self, command, lent=()):
        """A command line that runs `command` as a node would. `lent` pairs folders with where the node finds them."""
        mounts = [["mount", "--bind", str(source), str(target)] for source, target in lent]
        mounts += [["mount", "-t", "tmpfs", "-o", "ro", "hidden", str(path)] for path in self.hidden]
        script = " && ".join([*map(shlex.join, mounts), 'exec "$@"'])
        return [*self.enter(self.folder), "unshare", "--mount", "sh", "-c", script, "sh", *map(str, command)]

    def start(self, name, command, env, lent=()):
        with self.log(name).open("wb") as log:
            self.daemons[name] = subprocess.Popen(
                self.on_node(command, lent), env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def log(self, name):
        return self.folder / f"{name}.log"

    def wait_for(self, name, text, times=1):
        """Wait until a daemon has logged `text`."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.log(name).read_text().count(text) < times:
            for other, daemon in self.daemons.items():
                assert daemon.poll() is None, f"{other} stopped:\n{self.log(other).read_text()[-4000:]}"
            assert time.monotonic() < deadline, f"{name} never logged {text!r}:\n{self.log(name).read_text()[-4000:]}"
            time.sleep(0.2)
