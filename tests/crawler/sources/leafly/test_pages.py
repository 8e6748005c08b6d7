import pytest

from leafly_crawler.sources.leafly.menu import parse_menu
from leafly_crawler.sources.reply import Drift, TooDeep, Unreadable, embedded_json, is_challenge
from tests.crawler.sources.leafly.pages import NOW, STORE, item, page, row


@pytest.mark.parametrize(
    "body",
    [
        b"<html><head><title>Just a moment...</title></head></html>",
        b"Just a moment...",
        b"<title>Attention Required! | Cloudflare</title>",
        b"<html><noscript><span>Enable JavaScript and cookies to continue</span></noscript></html>",
        b'<html><form><div class="g-recaptcha" data-sitekey="x"></div></form></html>',
        b"<html><script>window._cf_chl_opt={}</script></html>",
    ],
)
def test_challenge(body):
    assert is_challenge(body)


@pytest.mark.parametrize(
    "body",
    [
        page({"name": "Just a moment..."}, "<title>Just a moment...</title>"),
        b'<html><title>Not found</title><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script></html>',
        b"<html><title>Just a Moment Gummies</title><p>Take just a moment... to relax</p></html>",
        b"form.innerHTML = '<div class=\"g-recaptcha\"></div>'",
        b'{"description": "<h1>Just a moment...</h1>"}',
    ],
)
def test_no_challenge(body):
    assert not is_challenge(body)
    assert is_challenge(body, cf_mitigated=b"challenge")


def test_a_body_cut_anywhere_is_never_drift():
    body = page({"a": 1}, "<p>text</p>")
    for length in range(body.index(b"</script")):
        with pytest.raises(Unreadable):
            embedded_json(body[:length])


def test_script_is_found_however_it_is_written():
    body = (
        b"<script>window.__NEXT_DATA__</script><script type='application/json' id='__NEXT_DATA__' nonce=x>[1]</script>"
    )
    assert embedded_json(body) == [1]


def test_deep_json():
    with pytest.raises(TooDeep):
        embedded_json(b'<script id="__NEXT_DATA__">' + b"[" * 10**5 + b"]" * 10**5 + b"</script>")


def test_half_an_emoji_costs_one_character():
    assert row(item(name="Cut short \ud83d")).name == "Cut short ?"


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (b"<html>A new design</html>", "__NEXT_DATA__"),
        (page({}), "menuData.menuItems"),
        (page({"menuData": {"items": [], "totalItems": 0}}), "menuData.menuItems"),
        (page({"menuData": {"menuItems": {}, "totalItems": 0}}), "menuData.menuItems"),
        (page({"menuData": {"menuItems": []}}), "menuData.totalItems"),
        (page({"menuData": {"menuItems": [], "totalItems": "many"}}), "menuData.totalItems"),
    ],
)
def test_drift_names_the_path(body, path):
    with pytest.raises(Drift, match=path):
        parse_menu(body, STORE, "url", NOW)
