"""The item pipelines take any of Scrapy's kinds of item."""

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.pipelines import ValidationPipeline
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing


def test_a_dict_is_validated_like_a_store_item():
    item = {"entry": StoreEntry("north", Dispensary(), True), "listings": [Listing(name="Haze")]}
    checked = ValidationPipeline().process_item(item)
    assert (checked.listings, [reject.reason for reject in checked.rejects]) == ([], ["listing_id is missing"])
