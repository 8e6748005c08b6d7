"""The item pipelines take any of Scrapy's kinds of item."""

from datetime import UTC, datetime

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.pipelines import ValidationPipeline
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing


def test_a_dict_is_validated_like_a_store_item():
    item = {"entry": StoreEntry("north", Dispensary(), True), "listings": [Listing(name="Haze")]}
    checked = ValidationPipeline().process_item(item)
    assert (checked.listings, [reject.reason for reject in checked.rejects]) == ([], ["listing_id is missing"])


def test_a_plan_may_require_more_columns():
    row = Listing("1-2", "1", "2", name="Haze", url="https://a.example/haze", fetched_at=datetime.now(UTC))
    item = {"entry": StoreEntry("north", Dispensary(), True), "listings": [row]}
    assert ValidationPipeline().process_item(item).listings == [row]
    (reject,) = ValidationPipeline().process_item(item | {"required_columns": ("variant_id",)}).rejects
    assert reject.reason == "variant_id is missing"
