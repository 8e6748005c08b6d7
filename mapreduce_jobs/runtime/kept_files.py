"""A run keeps a copy of the user's word lists and tables of rules, and every later processing uses it."""

import shutil
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from leafly_crawler.errors import InputError, switch_of
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.user_files import WORDS, files_for_tasks


class OwnFiles(NamedTuple):
    """What one option, such as --words, gave."""

    option: str
    origin: str  # as the user named it
    files: dict[str, Path]  # by place under the run's inputs/

    def copy(self, folder: Path) -> Path:
        """Returns what the option is to name in place of its origin."""
        for place, source in self.files.items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / place)
        return folder / _place_of(self.option)


def _place_of(option: str) -> str:
    return option if option == WORDS else f"{option}.csv"


def given_files(option: str, path: Path) -> OwnFiles:
    return OwnFiles(option, str(path), files_for_tasks({WORDS: path}) if option == WORDS else {_place_of(option): path})


def kept_files(run: Run, option: str) -> OwnFiles | None:
    """What the run was last processed with, if anything."""
    record = run.read_manifest().process
    if not record or not (origin := record.words if option == WORDS else record.user_tables.get(option)):
        return None
    mend = f"Give {switch_of(option)} again, or go on without it with {switch_of(f'drop_{option}')}."
    places = [place for place in record.inputs if PurePosixPath(place).parts[0] == _place_of(option)]
    if not places:  # the run has no copy
        if not Path(origin).exists():
            raise InputError(f"{run.path} was processed with {origin}, which is not there now. {mend}")
        return given_files(option, Path(origin))
    for place in places:
        if not (copy := run.inputs / place).is_file() or checksum(copy) != record.inputs[place]:
            raise InputError(f"{copy}, the run's copy from {origin}, is missing or was changed. {mend}")
    return OwnFiles(option, origin, {place: run.inputs / place for place in places})


def kept_table(run: Run, option: str) -> Path | None:
    own = kept_files(run, option)
    return own.files[_place_of(option)] if own else None
