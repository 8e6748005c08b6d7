"""The nicotine word lists."""

from pathlib import Path

from mapreduce_jobs.sectors.common.word_lists import WordLists
from mapreduce_jobs.sectors.nicotine.columns import FORMS, NAME

WORD_LISTS = WordLists(
    Path(__file__).parent / "wordlists",
    ("sectors", "forms", "flavors", "youth_appeal", "cues"),
    subfolder=NAME,
    fixed_classes={
        "sectors": (NAME, "cannabis", "gear"),
        "forms": (*FORMS, "kit", "pod", "filled", "empty"),
        "cues": (
            "unread",
            "unread after",
            "unread clause",
            "range",
            "denial",
            "no nicotine",
            "salt",
            "freebase",
            "synthetic",
        ),
    },
)
