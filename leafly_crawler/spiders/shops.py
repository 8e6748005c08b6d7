"""`scrapy crawl shops`, which is also `leafly crawl --shops`."""

from leafly_crawler.spiders import products


class ShopsSpider(products.ProductsSpider):
    name = "shops"
