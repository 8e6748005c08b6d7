"""What every task of a job needs to know, shipped as one JSON file so that each runner can deliver it."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory


@dataclass
class Plan:
    buckets: int
    boundaries: list[str]  # listing ids that cut the input into `buckets` ranges of like size
    files: dict[str, str] = field(default_factory=dict)  # the user's own files, in hex, by path
    usual_sectors: dict[str, str] = field(default_factory=dict)  # by store, for rows that do not show their own
    ids_are_unique: bool = False
    text_boundaries: list[str] = field(default_factory=list)  # as `boundaries`, for the texts that the rules read

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Plan":
        return cls(**json.loads(path.read_bytes()))

    def attach(self, name: str, source: Path) -> None:
        self.files[name] = source.read_bytes().hex()

    def attached(self, name: str) -> Path | None:
        """Where this task can read what was attached under `name`, if anything was."""
        path = Path(self._unpacked.name, name)
        return path if path.exists() else None

    @cached_property
    def _unpacked(self) -> TemporaryDirectory[str]:
        folder = TemporaryDirectory()
        for name, content in self.files.items():
            path = Path(folder.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bytes.fromhex(content))
        return folder
