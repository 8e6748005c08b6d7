"""Crawls that release 0.1.0 left unfinished. A folder keeps its site's address, so each is served on its own port."""

import time

import pyarrow.parquet as pq
import pytest

from leafly_crawler.crawl.ledger import open_ledger
from leafly_crawler.crawl.replay import replay
from leafly_crawler.demo import GeneratedMarket, serve
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.formats import FORMAT_VERSION
from tests.crawl.harness import Command, Crawl, truth
from tests.formats.released import released_run

ARCHIVE = "format_1_unfinished.tar.xz"


def practice_site(port):
    return serve(GeneratedMarket(stores=6, products=110, seed=2), small_pages=True, port=port)


def assert_whole(crawl):
    assert (crawl.manifest["status"], crawl.manifest["format_version"]) == ("complete", FORMAT_VERSION)
    assert crawl.rows() == truth(crawl.site)
    assert all(pq.read_schema(part).equals(LISTINGS.arrow) for part in (crawl.out / "raw/products").iterdir())
    assert {row["platform"] for row in crawl.raw()} == {"leafly"}


@pytest.mark.slow
def test_a_killed_crawl_resumes_replays_and_is_processed(tmp_path):
    """It has a whole menu, an incomplete one, one half read and one not begun."""
    run = released_run("killed", tmp_path, ARCHIVE)
    assert "1 whole, 1 incomplete" in Command("status", run.path).wait()
    with practice_site(28431) as site:
        crawl = Crawl(site, run.path)
        crawl()
    assert not site.visits("directory") and len({visit.path.split("/")[2] for visit in site.visits("menu")}) == 3
    assert_whole(crawl)
    Command("replay", run.path).wait()
    assert_whole(crawl)
    Command("process", run.path, "--runner", "inline").wait()
    assert pq.read_metadata(run.table("products")).num_rows == len(truth(site))


@pytest.mark.slow
def test_shards_merge_and_the_rest_is_read(tmp_path):
    """The first is complete, and the second was stopped by Ctrl-C."""
    released_run("shard-1", tmp_path, ARCHIVE)
    Command("merge", tmp_path / "shard-1", tmp_path / "shard-2", "--out", tmp_path / "merged").wait(3)
    with practice_site(28432) as site:
        crawl = Crawl(site, tmp_path / "merged")
        crawl()
        Crawl(site, tmp_path / "shard-2")("--shard", "2/2")
    assert_whole(crawl)
    Command("merge", tmp_path / "shard-1", tmp_path / "shard-2", "--out", tmp_path / "again").wait()
    assert_whole(Crawl(site, tmp_path / "again"))


def test_a_replay_keeps_a_verdict_that_rests_on_one_answer(tmp_path):
    run = released_run("with-a-gone-store", tmp_path, ARCHIVE)
    before, after = run.read_manifest(), replay(run)
    assert (after.status, after.counts) == ("complete", before.counts)
    assert after.counts.stores_gone == 1


def test_the_sites_one_retry_after_is_still_known(tmp_path):
    with open_ledger(released_run("killed", tmp_path, ARCHIVE)) as ledger:
        assert list(ledger.waits()) == ["http://127.0.0.1:28431"]
        ledger.note(wait_until=(until := time.time() + 60))
        assert ledger.waits() == {"http://127.0.0.1:28431": until}
