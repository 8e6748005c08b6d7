"""The memory and time of a crawl of many practice shops: python -m benchmarks.shops [--shops N] [--products N]"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from leafly_crawler.demo.shops import Shop, serve_shops
from leafly_crawler.storage.run import Run


def crawl(shops: list[Shop], rate: float) -> str:
    """A row of the table. The shops are served by this process, and the crawler is one of its own."""
    with tempfile.TemporaryDirectory() as folder, serve_shops(shops):
        listed, run = Path(folder, "shops.txt"), Run(Path(folder, "run"))
        listed.write_text("\n".join(shop.url for shop in shops))
        options = [f"--shops={listed}", "--contact=me@example.org", f"--rate={rate}", f"--out={run.path}"]
        command = [sys.executable, "-m", "leafly_crawler.cli.main", "crawl", *options]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
            usage = os.wait4(running.pid, 0)[2]
        seconds, manifest = time.perf_counter() - start, run.read_manifest()
    counts = manifest.counts
    if manifest.status != "complete" or counts.items_found != sum(len(shop.catalogue.numbers) for shop in shops):
        sys.exit(f"The crawl is {manifest.status}, with {counts.items_found:,} products: {manifest.problems[:3]}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    figures = len(shops), counts.items_found, counts.rows_fetched, counts.requests
    figures_of_cost = seconds, usage.ru_utime + usage.ru_stime, megabytes
    return "| " + " | ".join(f"{figure:,.0f}" for figure in (*figures, *figures_of_cost)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shops", type=int, default=200)
    parser.add_argument("--products", type=int, default=2000, help="in each shop")
    parser.add_argument("--by-page", type=int, default=10, help="shops with no list of products; the rest alternate")
    parser.add_argument("--rate", type=float, default=200)
    options = parser.parse_args()
    platforms = ["web_page"] * options.by_page + ["shopify", "woocommerce"] * options.shops
    shops = [Shop(platforms[place], options.products, number=place + 1) for place in range(options.shops)]
    print("| shops | products | rows | requests | seconds | CPU seconds | peak MB |\n|---|---|---|---|---|---|---|")
    print(crawl(shops, options.rate), flush=True)
    for count in (1, min(100, options.shops)):  # at a live rate, many should take about as long as one
        print(crawl([Shop("web_page", 20, number=place + 1) for place in range(count)], 1))


if __name__ == "__main__":
    main()
