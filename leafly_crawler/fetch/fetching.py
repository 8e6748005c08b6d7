# moved
from leafly_crawler.fetch.fetcher import HANDOVER as HANDOVER
from leafly_crawler.fetch.fetcher import MAX_REDIRECTS as MAX_REDIRECTS
from leafly_crawler.fetch.fetcher import TRIES as TRIES
from leafly_crawler.fetch.fetcher import Archived as Archived
from leafly_crawler.fetch.fetcher import Download as Download
from leafly_crawler.fetch.fetcher import Fetcher as Fetcher
from leafly_crawler.fetch.fetcher import Pages as Pages
