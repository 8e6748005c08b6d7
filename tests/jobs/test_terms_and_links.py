import pytest
from hypothesis import given
from hypothesis import strategies as st

from mapreduce_jobs.runtime import text_job as pieces
from mapreduce_jobs.steps.urls import domain, snippets, urls
from mapreduce_jobs.terms import terms_in

COA = "https://lab.example/coa?id=7"
WIKI = "http://wiki.example/Haze_(strain_(old))"


def links(text):
    return [url for snippet in snippets(text.encode()) for url in urls(snippet)]


@pytest.mark.parametrize(
    "setting",
    [
        "{}",
        "See {}.",
        "See:{}?!",
        "(see {}), then",
        "“{}”—fresh",
        "**{}**",
        "<{}>",
        "'{}'",
        "{}\u00a0next",
        "{}&nbsp;next",
        "{}🔥",
        "[lab]({})[more]",
        '[lab]({} "title")',
        "[{0}]({0})",
        '<a href="{}">lab</a>',
        '<a href="{0}" target="_blank">{0}</a>',
        "<a href='{0}'>{0}</a>",
    ],
)
@pytest.mark.parametrize("url", [COA, WIKI, "www.lab.example/é", "HTTPS://Lab.Example/a,b?x[]=1&to=http://b.example"])
def test_a_link_is_found_once_and_whole(setting, url):
    assert links(setting.format(url)) == [url]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{COA},{WIKI} {COA}", [COA, WIKI, COA]),
        (f"[a]({COA})/[b]({COA})", [COA, COA]),
        (f'<a href="{COA}&amp;copy=1">{WIKI}</a>', [f"{COA}&copy=1", WIKI]),
        ("[www.a.example](https://www.a.example/)", ["https://www.a.example/"]),
        ("www.a.comFounded in www.b.com/x.comIcs", ["www.a.com", "www.b.com/x.comIcs"]),
        ("https://www.a.example", ["https://www.a.example"]),
        ("awww.so nice, ann@www.example, www... http:// https://... http://[x", []),
    ],
)
def test_several_links_or_none(text, expected):
    assert links(text) == expected


def test_the_domain_is_the_host_alone():
    assert domain("HTTPS://ann@Lab.Example:8443/x") == "lab.example"
    assert domain("www.a.example?to=http://b.example") == "www.a.example"


@pytest.mark.parametrize("unit", ["http://a(", "http://a[", "http://a)", '"http://a', "www.", "(", "a-", "http://a' "])
def test_long_runs_of_hostile_text_finish(unit):
    text = "http://a" + unit * 50_000
    assert all(url in text for url in links(text)[:3])
    assert len(terms_in(text)) <= len(text)


def test_pairs_do_not_cross_punctuation_lines_or_links():
    words = ["rosé", "pre-roll", "3.5g", "1:1", "it's", "24%", "see", "now"]
    assert terms_in(f"ROSE\u0301 Pre-Roll, 3.5g 1:1.It’s 24%\nsee {COA} now") == [
        *words,
        *("rosé pre-roll", "3.5g 1:1", "it's 24%"),
    ]


@given(st.text("ab\n", max_size=40), st.integers(1, 9))
def test_pieces_hold_each_line_once_and_whole(tmp_path_factory, text, size):
    path = tmp_path_factory.getbasetemp() / "pieces.txt"
    path.write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_BYTES", size)
        read = [pieces.read_piece(name).decode() for name in pieces.name_pieces(path)]
    assert [line for piece in read for line in piece.splitlines(keepends=True)] == text.splitlines(keepends=True)
