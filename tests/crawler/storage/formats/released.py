"""Small run folders, just as the releases wrote them. None may be made again by later code.

Release 0.1.0 wrote format 1:
    crawled    three practice stores, processed
    imported   a table of three rows, with columns of its own named platform, currency and in_stock; exported
    and, in a second archive, crawls that are killed, stopped or sharded
Release 0.2.0 wrote format 2:
    crawled    three practice stores, processed with areas, and matched to a list of licences
    imported   three nicotine rows in CAD and two of cannabis in USD, with a column of its own named attributes;
               processed with a word list and a correction, validated and exported
    subset     its rows in CAD
    panel      two months of a dated table
    migrated   format 1's crawl after a single job read it, so that its tables and ledger are older than its manifest
    killed     a crawl with two whole menus, one half read and one not begun
    shops      three practice shops, not processed
"""

import tarfile
from pathlib import Path

from leafly_crawler.storage.run import Run

FORMAT_1, UNFINISHED_1, FORMAT_2 = "format_1_finished.tar.xz", "format_1_unfinished.tar.xz", "format_2.tar.xz"


def released_run(name, folder, archive=FORMAT_1):
    with tarfile.open(Path(__file__).with_name(archive)) as packed:
        packed.extractall(folder, [each for each in packed if each.name.split("/")[0] == name], filter="data")
    return Run(folder / name)
