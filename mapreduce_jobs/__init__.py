from contextlib import suppress

# Only an archive from `leafly pack` has this module. It stops a node whose Python does not suit the archive.
with suppress(ModuleNotFoundError):
    __import__("leafly_packed_for")
