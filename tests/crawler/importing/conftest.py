import json
from itertools import count

import pyarrow.parquet as pq
import pytest

from leafly_crawler.importing.importer import import_tables
from leafly_crawler.importing.tables.headers import Rules
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.products import PRODUCTS
from mapreduce_jobs.steps.row_sectors import SECTOR_NAMES
from mapreduce_jobs.steps.stated_labels import commonest_sector, known_labels, stated_columns
from tests.crawler.importing.replies import save

RULES = Rules(commonest_sector, known_labels, stated_columns)


class Imported:
    def __init__(self, run, how_read):
        self.run, self.how_read = run, "\n".join(how_read)
        self.table = pq.read_table(run.raw_products)
        self.stores = pq.read_table(run.raw_dispensaries).to_pylist()
        self.rejects = pq.read_table(run.raw_rejects).to_pylist()
        self.manifest = json.loads(run.manifest_path.read_bytes())
        self.warnings = " ".join(self.manifest["warnings"])

    def __getitem__(self, column):
        return self.table[column].to_pylist()


@pytest.fixture
def load(tmp_path):
    """Import files, each given as a path or as its content."""
    numbers = count()

    def as_file(content, suffix):
        if not isinstance(content, str | bytes):
            return content
        path = tmp_path / f"menu{next(numbers)}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def load(*files, suffix=".csv", columns=None, out=None, **options):
        run = Run(out or tmp_path / f"run{next(numbers)}")
        how_read = import_tables(
            [as_file(file, suffix) for file in files],
            run,
            columns or {},
            **{"sectors": SECTOR_NAMES, "computed": PRODUCTS.names, "rules": RULES} | options,
        )
        return Imported(run, how_read)

    return load


@pytest.fixture
def load_folder(load, tmp_path):
    """Import a folder named `in`, given its files' contents by name."""
    return lambda files, **options: load(save(tmp_path / "in", files), **options)
