"""The nicotine word lists."""

from pathlib import Path

from mapreduce_jobs.sectors.common.word_lists import WordLists
from mapreduce_jobs.sectors.nicotine.columns import NAME

WORD_LISTS = WordLists(
    Path(__file__).parent / "wordlists",
    ("sectors",),
    subfolder=NAME,
    fixed_classes={"sectors": (NAME, "cannabis")},
)
