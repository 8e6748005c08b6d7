# moved
from leafly_crawler.tabular.cells import StoredNumber as Figure
from leafly_crawler.tabular.cells import cell_text as cell_text

__all__ = ["Figure", "cell_text"]
