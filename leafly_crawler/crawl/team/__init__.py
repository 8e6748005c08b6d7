"""Crawlers that share one crawl."""
