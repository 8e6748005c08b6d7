# moved
from leafly_crawler.sources.addresses import page_number as page_number
from leafly_crawler.sources.addresses import query_of as query_of
from leafly_crawler.sources.addresses import web_address as web_address
from leafly_crawler.sources.fields import currency_code as currency_code
from leafly_crawler.sources.fields import list_and_sale as list_and_sale
from leafly_crawler.sources.fields import plain as plain
from leafly_crawler.sources.fields import shops_at as shops_at
