"""Text that looks like markup, and text made to be slow."""

import pytest

from mapreduce_jobs.steps.plain_text import plain_text
from mapreduce_jobs.steps.rejects import MAX_CHARACTERS, split_unusable
from tests.jobs.support import listings


@pytest.mark.parametrize(
    "text",
    [
        "Pick a <style> you like. THC 24%.",
        "No <script> needed. THC 24%.",
        "Top shelf <!-- THC 24%",
        "Gelato <S>",
        "Gelato <I> or Haze <s>",
        "dose <a quarter gram, THC >20%",
        "Rated <strong> by our staff",
        "<p 0.05 in trials, THC >20%",
    ],
)
def test_words_that_look_like_markup_stay(text):
    assert plain_text(text) == text


@pytest.mark.parametrize(
    ("served", "plain"),
    [
        ("<p>Gelato <S></p>", "Gelato <S>"),
        ("<S>$30</S> $20", "$30 $20"),
        ("<p>Calm</p><strong>THC 24", "Calm\nTHC 24"),
        ("<td nowrap>3.5g<br />THC 24%", "3.5g\nTHC 24%"),
        ("THC 24% <style>p {width: 100%", "THC 24%"),
        ("<!-- old: 30% -->THC 24%", "THC 24%"),
    ],
)
def test_real_markup_beside_them_goes(served, plain):
    assert plain_text(served) == plain


def test_a_stack_of_combining_marks_is_cut_and_its_neighbours_stay():
    assert len(plain_text("Haze" + "\u0301\u0323" * 49_000 + " 3.5g")) < 50
    assert plain_text("Haze " + "★" * 99) == "Haze " + "★" * 99


def test_a_text_over_the_limit_is_set_aside_with_the_reason():
    rows = listings({"name": "Haze", "description": "é" * MAX_CHARACTERS}, {"name": "x" * (MAX_CHARACTERS + 1)})
    usable, rejects = split_unusable(rows)
    assert usable["name"].to_pylist() == ["Haze"]
    assert rejects["reason"].to_pylist() == ["name has over 100,000 characters"]
