"""Import a folder of generated Weedmaps replies, each of 100 products and about 200 KB, at two sizes.

python -m benchmarks.saved_replies [--replies 10000] [--har]
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

PRODUCTS_A_PAGE = 100
PAGES_A_STORE = 4
WORDS = "amber birch cedar dusk ember fern glacier harbor iris juniper kestrel lantern meadow nectar orchard pine"


def replies(count: int) -> Iterator[str]:
    """Most of a real reply is keys that are not read, so these have as many."""
    rng = random.Random(1)
    unread = {f"other_field_{number}": {"id": number, "label": "not read"} for number in range(26)}
    for number in range(count):
        store, page = divmod(number, PAGES_A_STORE)
        products = [
            {
                "id": product,
                "type": "menu_item",
                "attributes": {
                    "name": " ".join(rng.sample(WORDS.split(), 3)),
                    "body": " ".join(rng.choices(WORDS.split(), k=30)),
                    "category_name": "Edibles" if product % 4 else "Flower",
                    "measurements": [{"name": "THC", "unit": "%", "value": str(rng.randrange(15, 30))}],
                    "prices": {"price_unit": 20} if product % 4 else {"price_gram": 9, "price_eighth": 30},
                }
                | unread,
                "relationships": {"listing": {"data": {"id": store}}},
            }
            for product in range(number * PRODUCTS_A_PAGE, (number + 1) * PRODUCTS_A_PAGE)
        ]
        meta = {"page": page + 1, "per_page": PRODUCTS_A_PAGE, "total": PRODUCTS_A_PAGE * PAGES_A_STORE}
        yield json.dumps({"meta": meta, "data": products})


def generate(folder: Path, count: int, as_har: bool) -> None:
    if not as_har:
        for number, reply in enumerate(replies(count)):
            (folder / f"{number}.json").write_text(reply)
        return
    with (folder / "menus.har").open("w") as file:
        file.write('{"log": {"entries": [{}')
        for reply in replies(count):
            file.write("," + json.dumps({"response": {"status": 200, "content": {"text": reply}}}))
        file.write("]}}")


_IMPORT = """
import sys
from pathlib import Path
from leafly_crawler.cli.importing import Importing
from leafly_crawler.storage.run import Run
Importing().read([Path(sys.argv[1])], Run(Path(sys.argv[2])))
"""


def measure(count: int, as_har: bool) -> str:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "replies")
        folder.mkdir()
        generate(folder, count, as_har)
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        command = [sys.executable, "-c", _IMPORT, str(folder), f"{scratch}/run"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit("The import failed.")
        counts = json.loads(Path(scratch, "run/manifest.json").read_text())["counts"]
    if counts["stores_whole"] != count // PAGES_A_STORE:
        sys.exit(f"Only {counts['stores_whole']:,} menus were whole.")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = usage.ru_utime + usage.ru_stime
    return f"| {count:,} | {megabytes:,.0f} | {counts['rows_fetched']:,} | {seconds:.1f} | {peak:,.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=10_000)
    parser.add_argument("--har", action="store_true", help="put all the replies in one HAR file")
    options = parser.parse_args()
    print("| replies | MB | rows | CPU seconds | peak MB |\n|---|---|---|---|---|")
    for count in (options.replies // 4, options.replies):
        print(measure(count, options.har), flush=True)


if __name__ == "__main__":
    main()
