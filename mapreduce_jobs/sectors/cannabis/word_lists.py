"""The cannabis word lists."""

from pathlib import Path

from mapreduce_jobs.sectors.cannabis.columns import FORMS
from mapreduce_jobs.sectors.common.word_lists import WordLists

LISTS = ("forms", "claims", "flavors", "youth_appeal", "cues")
_CUES = "taste,not taste,look,lineage,relief,denial,cause,warning,disclaimer,elsewhere,usual,hemp,strain".split(",")

WORD_LISTS = WordLists(
    Path(__file__).parent / "wordlists",
    LISTS,
    subfolder="",
    fixed_classes={"forms": (*FORMS, "infused", "not infused", "drink flavor"), "cues": _CUES},
    beside=("dose_limits.csv",),
)
