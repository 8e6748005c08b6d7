import pytest

from leafly_crawler.errors import InputError
from mapreduce_jobs.sectors.cannabis.lexicon import LISTS
from mapreduce_jobs.steps.user_files import copy_built_in, load_words, words_digest
from tests.jobs.sectors.cannabis.support import WORDS, extract

LISTING = {"name": "Harbor Haze 1g Cart", "description": "Tastes of lemon. Helps with pain and eye pressure."}


def test_copies_give_the_built_in_results(tmp_path):
    assert {path.stem for path in copy_built_in(tmp_path / "new")} >= {*LISTS, "dose_limits"}
    assert words_digest(tmp_path / "new") == words_digest(None)


def test_copying_never_replaces_an_edited_list(tmp_path):
    (tmp_path / "claims.txt").write_text("mine")
    with pytest.raises(InputError, match=r"already holds claims\.txt"):
        copy_built_in(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "text",
    [
        "[glaucoma]\nglaucoma, eye pressure\n",
        "\ufeff# Saved on Windows\r\n\r\n [ Glaucoma ] \r\nGLAUCOMA;Eye-Pressure;\r\n",
        '"[glaucoma]"\t\n"glaucoma"\t"eye pressure"',
    ],
)
def test_a_users_list_replaces_only_its_namesake(tmp_path, text):
    (tmp_path / "claims.txt").write_bytes(text.encode())
    words = load_words(tmp_path)
    product = extract(words, **LISTING)
    assert (product["claims"], product["flavors"]) == (["glaucoma"], ["fruit"])
    assert words_digest(tmp_path) != words_digest(None)


def test_terms_are_whole_words_in_any_case_accent_or_number():
    found = WORDS["cannabis"].find("Painting AÇAÍ, cherries & sweet-tooth")
    assert [term.text for term in found if term.list in ("claims", "flavors")] == ["AÇAÍ", "cherries"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("claims.txt", b"pain\n[pain]", "claims.txt, line 1: 'pain' comes before any"),
        ("claims.txt", b"[pain\nache", "claims.txt, line 1"),
        ("claims.txt", b"[pain]\nach*", r"claims.txt, line 2: '\*'"),
        ("claims.txt", b"# nothing yet", "claims.txt has no terms"),
        ("claims.txt", "[pain]\ncéphalée".encode("cp1252"), "not UTF-8"),
        ("forms.txt", b"[sweets]\ngummy", r"\[sweets\] is no form"),
        ("cues.txt", b"[tastes]\naroma", r"\[tastes\] is no cue"),
        ("flavours.txt", b"[fruit]\nlemon", "not one of the word lists"),
        ("notes.md", b"", "holds none of the word lists"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_words(tmp_path)
