# moved
from leafly_crawler.fetch.request import Address as Address
from leafly_crawler.fetch.request import is_loopback as is_loopback
from leafly_crawler.fetch.request import is_public as is_public
from leafly_crawler.fetch.request import origin as origin
from leafly_crawler.fetch.request import web_host as web_host
