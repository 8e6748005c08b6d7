from datetime import UTC, datetime, timedelta
from signal import SIGKILL

import pytest

from leafly_crawler.crawl.ledger import open_ledger
from leafly_crawler.storage.run import Run
from tests.crawler.crawl.harness import Crawl, mean_rate, truth
from tests.crawler.crawl.instant import instantly


def test_shards_divide_the_stores_and_the_rate_and_merge_into_one_run(site, crawl, tmp_path):
    shards = [Crawl(site, tmp_path / f"shard-{number}") for number in (1, 2)]
    shards[0]("--shard", "1/2", "--rate", 40)
    assert mean_rate(site.log[1:]) <= 21
    assert "leafly merge" in shards[1]("--shard", "2/2")
    assert len(site.visits("store")) == len(site.market.stores)
    instantly("merge", *(shard.out for shard in shards), "--out", crawl.out)
    assert crawl.rows() == truth(site)
    assert crawl.manifest["counts"]["requests"] == len(site.log)
    instantly("replay", crawl.out)
    assert crawl.rows() == truth(site)
    assert "never overwritten" in instantly("merge", shards[0].out, "--out", crawl.out, expect=2)


@pytest.mark.slow
def test_a_missing_or_killed_shard_makes_the_merge_partial_and_it_can_be_finished(site, crawl, tmp_path):
    first, killed = Crawl(site, tmp_path / "first"), Crawl(site, tmp_path / "killed")
    first("--shard", "1/2")
    assert "Shard 2/2 is missing" in instantly("merge", first.out, "--out", tmp_path / "alone", expect=3)
    killed.signal_at(SIGKILL, kind="menu", after=5)
    killed("--shard", "2/2", expect=-SIGKILL)
    instantly("merge", first.out, killed.out, "--out", crawl.out, expect=3)
    assert crawl.manifest["counts"]["stores_pending"] > 0
    crawl()
    assert crawl.rows() == truth(site)


def test_runs_of_different_crawls_are_refused(site, crawl, tmp_path):
    crawl("--shard", "1/2", "--max-stores", 1)
    others = {"whole": (), "thirds": ("--shard", "2/3"), "again": ("--shard", "1/2")}
    others["city"] = ("--shard", "2/2", "--city", "reno")
    for name, options in others.items():
        Crawl(site, tmp_path / name)("--max-stores", 1, *options)
        assert "crawl" in instantly("merge", crawl.out, tmp_path / name, "--out", tmp_path / "merged", expect=2)
    assert not (tmp_path / "merged").exists()


def test_shards_begun_far_apart_need_a_common_id_or_the_users_word(site, tmp_path):
    shards = [Crawl(site, tmp_path / f"shard {number}") for number in (1, 2)]
    for number, shard in enumerate(shards, 1):
        assert f"leafly merge '{shard.out}'" in shard("--max-stores", 1, "--shard", f"{number}/2")
    with open_ledger(Run(shards[0].out)) as ledger:
        ledger.note(started_at=(datetime.now(UTC) - timedelta(hours=20)).isoformat())

    def merge(out, *options, expect=0):
        return instantly("merge", *(shard.out for shard in shards), "--out", tmp_path / out, *options, expect=expect)

    assert "--same-crawl" in merge("merged", expect=2)
    merge("on request", "--same-crawl")
    shards[0]("--max-stores", 1, "--shard", "1/2", "--crawl-id", "spring")
    assert "not given and spring" in merge("merged", expect=2)
    assert "not autumn" in shards[0]("--max-stores", 1, "--shard", "1/2", "--crawl-id", "autumn", expect=2)
    shards[1]("--max-stores", 1, "--shard", "2/2", "--crawl-id", "spring")
    merge("merged")
