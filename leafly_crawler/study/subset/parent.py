"""The run that a subset is taken from, with its products in today's format."""

from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.atlas import Atlas
from leafly_crawler.study.areas.placing import boundaries_path
from mapreduce_jobs.steps.products import PRODUCTS


class Parent:
    def __init__(self, run: Run) -> None:
        self.run, self.manifest = run, run.read_manifest()
        self.products = run.open(PRODUCTS)
        self.stores = run.open(DISPENSARIES).read()

    def atlas(self) -> Atlas | None:
        path = boundaries_path(self.run)
        return Atlas.load(path) if self.manifest.areas and self.run.is_intact(path) else None
