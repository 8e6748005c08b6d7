# moved
from leafly_crawler.crawl.store_list import RefusedLine as RefusedLine
from leafly_crawler.crawl.store_list import content_of as content_of
from leafly_crawler.crawl.store_list import with_refusals as with_refusals
