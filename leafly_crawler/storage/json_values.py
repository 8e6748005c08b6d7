# moved
from leafly_crawler.tabular.json_values import DEEPEST_JSON as DEEPEST_JSON
from leafly_crawler.tabular.json_values import TOO_DEEP as TOO_DEEP
from leafly_crawler.tabular.json_values import read_values as read_values
