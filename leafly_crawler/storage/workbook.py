# moved
from leafly_crawler.tabular.workbooks import read_sheets as read_sheets
