"""The cannabis word lists."""

from pathlib import Path

from mapreduce_jobs.sectors.cannabis.columns import FORMS
from mapreduce_jobs.sectors.common.word_lists import WordLists

LISTS = ("forms", "claims", "flavors", "youth_appeal", "cues")
_CUES: tuple[str, ...] = ("taste", "not taste", "look", "lineage", "relief", "denial", "cause", "warning", "disclaimer")
_CUES += ("elsewhere", "usual", "hemp", "not cannabis", "strain")
_FORM_HINTS = ("infused", "not infused", "drink flavor", "multipack", "loose flower")

WORD_LISTS = WordLists(
    Path(__file__).parent / "wordlists",
    LISTS,
    subfolder="",
    fixed_classes={"forms": (*FORMS, *_FORM_HINTS), "cues": _CUES},
    beside=("dose_limits.csv",),
)
