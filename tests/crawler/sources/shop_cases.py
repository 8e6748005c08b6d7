"""A case is a folder with a reply and rows.json: the rows that it must give, by the columns that matter to it."""

from pathlib import Path

import orjson

from leafly_crawler.sources.known import source_of
from leafly_crawler.sources.reply import Reply
from tests.support import SHARED


def cases_beside(test_file):
    return sorted(path.parent for path in Path(test_file).parent.glob("*/rows.json"))


def rows_of(reading):
    return [listing for menu in reading.menus for item in menu.items for listing in item.listings]


def read_file(path, source):
    reply = Reply(path.read_bytes())
    assert source_of(reply) is source
    return source.read(reply)


def capture(name, source):
    return read_file(SHARED / "shops" / name, source)


def check_case(folder, source):
    (path,) = folder.glob("reply.*")
    reading, expected = read_file(path, source), orjson.loads((folder / "rows.json").read_bytes())
    assert reading.menus[0].store_id == expected["store_id"]
    assert [[getattr(row, name) for name in expected["columns"]] for row in rows_of(reading)] == expected["rows"]
    assert {name: getattr(rows_of(reading)[0], name) for name in expected["first"]} == expected["first"]
    assert [reject.reason for item in reading.menus[0].items for reject in item.rejects] == expected.get("rejects", [])
