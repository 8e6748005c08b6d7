"""Folders, archives, HAR and WARC files: every file is accounted for, and a bad one stops nothing."""

import base64
import gzip
import hashlib
import html
import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from leafly_crawler.errors import InputError
from leafly_crawler.importing import inputs
from leafly_crawler.importing.menus import replies
from leafly_crawler.sources.reply import SYNTHETIC_MARK
from tests.crawler.importing.replies import as_bytes, dutchie, menus, outcomes, sweed, weedmaps

MENU = weedmaps([1, 2], 2)
TEXT = json.dumps(MENU)
SECRET = "s3cr3tvalue"


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def tarred(name, content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def entry(body, time="2024-05-01T10:00:00-06:00", status=200, headers=(), **content):
    secrets = [{"name": name, "value": SECRET} for name in ("Cookie", "Authorization", "Set-Cookie")]
    request = {"url": f"https://me:{SECRET}@shop.test/menu;id={SECRET}?page=1&token={SECRET}#{SECRET}"}
    request |= {"headers": [*secrets, *headers], "cookies": secrets, "postData": {"text": f"key={SECRET}"}}
    content = {"mimeType": "application/json", "text": body if isinstance(body, str) else json.dumps(body)} | content
    response = {"status": status, "headers": secrets, "cookies": secrets, "content": content}
    return {"startedDateTime": time, "request": request, "response": response}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}})


def warc(*bodies, packed=True):
    writer = WARCWriter(written := io.BytesIO(), gzip=packed)
    headers = [("Content-Type", "application/json"), ("Content-Encoding", "gzip"), ("Set-Cookie", SECRET)]
    for body in bodies:
        record = writer.create_warc_record(
            f"https://shop.test/menu?token={SECRET}",
            "response",
            io.BytesIO(gzip.compress(as_bytes(body))),
            http_headers=StatusAndHeaders("200 OK", headers, "HTTP/1.1"),
            warc_headers_dict={"WARC-Date": "2024-05-01T16:00:00Z"},
        )
        writer.write_record(record)
    return written.getvalue()


def all_written(run):
    parts = [str(pq.read_table(part).to_pylist()) for part in run.parts(run.raw)]
    return "".join(parts) + run.manifest_path.read_text()


FORMS = {
    "any name": TEXT,
    "with a byte-order mark": TEXT.encode("utf-8-sig"),
    "as a browser shows it": f"<html><head></head><body><pre>{html.escape(TEXT)}</pre></body></html>",
    "a page on each line": f"{json.dumps(weedmaps([1], 2))}\r\n\r\n{json.dumps(weedmaps([2], 2, page=2))}\r\n",
    "a list of pages": [weedmaps([1], 2), weedmaps([2], 2, page=2)],
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped({"../a.json": MENU, "__MACOSX/._a.json": b"\0\5"}),
    "gzip in zip in zip": zipped({"inner.zip": zipped({"a.json.gz": gzip.compress(TEXT.encode())})}),
    "tar": tarred("a.json", TEXT.encode()),
    "HAR": har(entry("body{}", mimeType="text/css"), entry(weedmaps([9], 9), status=403), entry(MENU)),
    "HAR with a byte-order mark": har(entry(MENU)).encode("utf-8-sig"),
    "HAR in base64": har(entry(base64.b64encode(TEXT.encode()).decode(), encoding="base64")),
    "HAR with half an emoji": har(entry("cut \ud83d"), entry("\udc00 cut"), entry(MENU)),
    "WARC": warc({"other": 1}, MENU, packed=False),
    "packed WARC": warc({"other": 1}, MENU),
    "WARC packed as a whole": gzip.compress(warc({"other": 1}, MENU, packed=False)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_menu_is_recognised_by_its_content(load, form):
    imported = load(as_bytes(FORMS[form]), suffix=".dat")
    assert menus(imported) == {"weedmaps:7": ("complete", 2, 2)} and imported["price"] == [30, 30]
    assert not {"refused", "partly_read"} & set(outcomes(imported).values())
    assert SECRET not in all_written(imported.run)


@pytest.mark.parametrize(
    "form", [json.dumps(MENU, indent=2), FORMS["a page on each line"], FORMS["as a browser shows it"]]
)
def test_a_menu_as_powershell_writes_it_is_read_with_the_option_that_its_refusal_names(load, form):
    with pytest.raises(InputError, match="--encoding utf-16"):
        load(form.encode("utf-16"), suffix=".dat")
    imported = load(form.encode("utf-16"), suffix=".dat", encoding="utf-16")
    assert menus(imported) == {"weedmaps:7": ("complete", 2, 2)} and imported["price"] == [30, 30]


def test_an_encoding_is_not_applied_to_a_capture_and_never_to_replies_in_silence(load_folder):
    accented = TEXT.replace("Product", "Rosé")
    capture = har(entry(accented)).replace("\\u00e9", "é").encode("utf-8-sig")
    imported = load_folder({"a.har": capture, "b.json": dutchie([1], 1)}, encoding="cp1252")
    assert imported["name"][0] == "Rosé 1" and "--encoding" not in imported.warnings
    assert "such as in/c.json" in load_folder({"c.json": accented}, encoding="cp1252").warnings


@pytest.mark.parametrize("above", ["", "Starting the crawl\n", '{"id": 1, "ty\n'])
def test_json_lines_of_items_keep_their_prices(load, above):
    imported = load(above + "\n".join(map(json.dumps, MENU["data"])), suffix=".jsonl")
    assert imported["price"] == [30, 30] and menus(imported) == {"weedmaps:7": ("imported", 2, None)}


def test_a_list_too_long_to_hold_is_streamed_and_another_value_refused(load, monkeypatch):
    monkeypatch.setattr(replies, "LARGEST_REPLY", 1000)
    many = weedmaps(range(450), 450)
    assert len(load(json.dumps(many["data"]), suffix=".json").table) == 450
    with pytest.raises(InputError, match="Save it as JSON Lines"):
        load(json.dumps(many), suffix=".json")


def test_a_capture_gives_times_and_stores_and_no_secret(load):
    at = [[{"name": "StoreId", "value": store}] for store in ("11", "12")]
    old = entry(sweed([5], 1), time="2024-04-01T10:00:00Z", headers=at[0])
    imported = load(har(old, entry(sweed([1], 1), headers=at[0]), entry(sweed([1], 2), headers=at[1])), suffix=".har")
    assert menus(imported) == {"sweed:11": ("complete", 1, 1), "sweed:12": ("incomplete", 1, 2)}
    assert set(imported["fetched_at"]) == {datetime(2024, 5, 1, 16, tzinfo=UTC)}
    assert set(imported["url"]) == {None} and SECRET not in all_written(imported.run)


@pytest.mark.parametrize("whole", [har(entry(MENU), entry(dutchie(range(99), 99))), warc(MENU, dutchie(range(99), 99))])
def test_a_capture_that_was_cut_gives_its_whole_replies(load, whole):
    imported = load(whole[:-200], suffix=".dat")
    assert list(outcomes(imported).values()) == ["partly_read"] and len(imported.table) == 2
    assert "cut short" in imported.warnings and SECRET not in all_written(imported.run)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT[:-30], "JSON is damaged"),
        (har(entry(MENU)).partition(SECRET)[0] + SECRET + '" oops', "HAR file is damaged"),
        (har(entry({"user": SECRET})), "no menu of a known platform"),
        (har(entry("", size=900)), "content was not saved"),
        ("<html><title>Just a moment...</title></html>", "check for robots"),
        ("<html><body><p>Hello</p></body></html>", "HTML page with no menu data"),
        (TEXT.replace("Product", "Rosé").encode("cp1252"), "not UTF-8"),
        (gzip.compress(TEXT.encode())[:-20], "damaged or cut short"),
        (zipped({"a.json": MENU})[:-20], "damaged or cut short"),
        (json.dumps(weedmaps([], 0)), "no products"),
    ],
)
def test_a_single_bad_file_is_an_error_with_its_cause(load, tmp_path, content, message):
    with pytest.raises(InputError, match=message) as raised:
        load(content, suffix=".dat", out=tmp_path / "run")
    assert "menu0.dat" in str(raised.value) and SECRET not in str(raised.value) and not (tmp_path / "run").exists()


def test_every_file_of_a_folder_is_accounted_for(load_folder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    (tmp_path / "in" / "gone").symlink_to(tmp_path / "nowhere")
    files = {"a/good.json": MENU, "cut.json": TEXT[:-30], "prices.csv": "name,price\nHaze,10\n", "README.md": "Hi"}
    imported = load_folder(files | {"doubt.csv": "name;price\nc;1.250\n", ".git/config": "[core]"})
    assert outcomes(imported) == {
        **dict.fromkeys(("a/good.json", "prices.csv"), "read"),
        **dict.fromkeys(("cut.json", "doubt.csv", "gone"), "refused"),
        **dict.fromkeys(("README.md", ".git", "loop"), "skipped"),
    }
    assert "cut.json" in imported.warnings and "--decimal" in imported.warnings and len(imported.table) == 3
    good = next(file for file in imported.manifest["inputs"] if file["file"] == "in/a/good.json")
    assert (good["sha256"], good["rows"]) == (hashlib.sha256(TEXT.encode()).hexdigest(), 2)


def test_a_bad_file_among_named_replies_stops_nothing(load):
    imported = load(TEXT, "", TEXT[:20], suffix=".json")
    assert len(imported.table) == 2 and "menu2.json" in imported.warnings and "menu3.json" in imported.warnings


def test_runs_inside_the_folder_are_not_read_again(load_folder, tmp_path):
    load_folder({"a.json": MENU}, out=tmp_path / "in" / "earlier")
    for _ in range(2):
        imported = load_folder({}, out=tmp_path / "in" / "run")
        assert outcomes(imported) == {"a.json": "read", "earlier": "skipped", "run": "skipped"}


def test_archives_past_the_limits_are_refused(load, monkeypatch):
    nested = TEXT
    for _ in range(inputs.DEEPEST_ARCHIVE + 1):
        nested = zipped({"inner.zip": nested})
    monkeypatch.setattr(inputs, "ALWAYS_ALLOWED", 10**5)
    for content in (zipped({"a": bytes(10**7)}), gzip.compress(bytes(10**7))):
        with pytest.raises(InputError, match="unpacks to over 200 times"):
            load(content, suffix=".dat")
    with pytest.raises(InputError, match="inside 4 other archives"):
        load(nested, suffix=".zip")


def test_a_page_of_the_practice_site_stays_marked_synthetic(load):
    item = {"menuItemId": 1, "id": 1, "name": "Fog", "productCategory": "Flower", "price": 5}
    data = json.dumps({"props": {"pageProps": {"menuData": {"menuItems": [item], "totalItems": 1}}}})
    page = f'<html>{SYNTHETIC_MARK.decode()}<script id="__NEXT_DATA__">{data}</script></html>'
    assert load(page, suffix=".html").manifest["synthetic"] is True
