# moved
from leafly_crawler.sources.reply import SYNTHETIC_MARK as SYNTHETIC_MARK
from leafly_crawler.sources.reply import Drift as Drift
from leafly_crawler.sources.reply import TooDeep as TooDeep
from leafly_crawler.sources.reply import Unreadable as Unreadable
from leafly_crawler.sources.reply import embedded_json as embedded_json
from leafly_crawler.sources.reply import is_challenge as is_challenge
from leafly_crawler.sources.reply import is_synthetic as is_synthetic
from leafly_crawler.sources.reply import json_ld as json_ld
from leafly_crawler.sources.reply import load_json as load_json
from leafly_crawler.sources.reply import require as require
from leafly_crawler.sources.reply import require_total as require_total
