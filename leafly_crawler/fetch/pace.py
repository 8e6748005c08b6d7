# moved
from leafly_crawler.fetch.gate import MAX_LIVE_RATE as MAX_LIVE_RATE
from leafly_crawler.fetch.gate import RATE_MARGIN as RATE_MARGIN
from leafly_crawler.fetch.gate import SHARED_RATE as SHARED_RATE
from leafly_crawler.fetch.gate import Pace as Pace
from leafly_crawler.fetch.gate import Peers as Peers
from leafly_crawler.fetch.request import backoff as backoff
