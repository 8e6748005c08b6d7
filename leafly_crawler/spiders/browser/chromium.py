# moved
from leafly_crawler.spiders.chromium import SETTING as SETTING
from leafly_crawler.spiders.chromium import find_chromium as find_chromium
