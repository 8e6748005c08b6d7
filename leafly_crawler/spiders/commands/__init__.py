"""Commands that replace those of `scrapy`."""
