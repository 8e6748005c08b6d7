"""Where a sector's word lists are: text files that are built in, and that users may replace with their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leafly_crawler.errors import InputError
from mapreduce_jobs.sectors.common.words import Words

MAX_LIST_BYTES = 5_000_000


@dataclass(frozen=True)
class WordLists:
    built_in: Path  # holds NAME.txt for each name
    names: tuple[str, ...]
    subfolder: str  # of a user's folder; "" for the folder itself
    fixed_classes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # for lists whose classes the rules name
    beside: tuple[str, ...] = ()  # other files that users edit in the same place

    @property
    def files(self) -> dict[Path, Path]:
        """Each list's place in a user's folder, and the built-in file."""
        return {Path(self.subfolder, f"{name}.txt"): self.built_in / f"{name}.txt" for name in self.names}

    def load(self, folder: Path | None = None) -> Words:
        return Words(self.texts(folder), self.fixed_classes, self.subfolder)

    def texts(self, folder: Path | None = None) -> dict[str, str]:
        """The built-in lists, each replaced by the file of the same name in the user's folder, if there is one."""
        paths = {name: self.built_in / f"{name}.txt" for name in self.names} | (self.own(folder) if folder else {})
        return {name: _read_text(path) for name, path in paths.items()}

    def own(self, folder: Path) -> dict[str, Path]:
        """The lists that a user's folder holds, by name."""
        places = [path for path in folder.iterdir() if path.name.lower() == self.subfolder and path.is_dir()]
        files = [path for place in (places if self.subfolder else [folder]) for path in sorted(place.iterdir())]
        files = [path for path in files if path.name[0] != "." and path.name not in self.beside]
        files = [path for path in files if path.suffix.lower() in (".txt", ".csv", ".rtf")]
        for path in files:  # a misnamed list would be passed over in silence, and the built-in one used
            if path.stem.lower() not in (*self.names, "readme") or path.suffix.lower() != ".txt":
                expected = ", ".join(f"{name}.txt" for name in self.names)
                raise InputError(f"{path} is not one of the word lists ({expected}). Rename it or move it away.")
        return {path.stem.lower(): path for path in files if path.stem.lower() in self.names}


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise InputError(f"{path} is larger than {MAX_LIST_BYTES // 1_000_000} MB, the limit for a word list.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
