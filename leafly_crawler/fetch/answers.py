# moved
from leafly_crawler.fetch.gate import retry_after as retry_after
from leafly_crawler.fetch.gate import unsent as unsent
from leafly_crawler.fetch.request import shows_challenge as shows_challenge
