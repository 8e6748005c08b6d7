import subprocess
import sys

import pytest

from leafly_crawler.demo import faults, serve
from tests.support import ROOT


def run(*arguments):
    command = [sys.executable, "-m", "tests.crawl.many_sites", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.slow
def test_another_plan_gets_blocks_by_host_resuming_and_replay(site, crawl, tmp_path):
    with serve(site.market, small_pages=True) as other:

        def stock(shop):
            shop.heal()
            shop.inject(faults.answer(200, b"[]"), path="^/items")
            shop.inject(faults.answer(200, b'["tea", "jam"]'), path=r"^/items\?page=1$")

        stock(site)
        other.inject(faults.challenge(), kind="home")
        (tmp_path / "sites.txt").write_text(f"{site.url}\n{other.url}")
        command = "crawl", "--stores", tmp_path / "sites.txt", "--contact", "me@example.org", "--out", crawl.out
        first = run(*command, "--rate", 500)
        assert (first.returncode, len(crawl.raw()), len(other.log)) == (3, 2, 2)
        assert f"{other.url}: failed, a challenge page" in first.stdout
        stock(other)
        assert run(*command, "--rate", 500).returncode == 0
    rows = crawl.raw()
    assert (len(rows), len(site.log)) == (4, 6)
    assert (run("replay", crawl.out).returncode, crawl.raw()) == (0, rows)
