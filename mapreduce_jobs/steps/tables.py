"""Every table that processing writes to a run's tables/ folder."""

from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.evidence import EVIDENCE
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.rejects import REJECTS
from mapreduce_jobs.steps.products import PRODUCTS
from mapreduce_jobs.steps.summaries.tables import SUMMARY_TABLES

DUPLICATES = Table(
    "duplicates",
    "One row a listing that was dropped for a newer one with the same listing_id, as the source gave it.",
    LISTINGS.columns,
)

TABLES = {table.name: table for table in (PRODUCTS, DISPENSARIES, EVIDENCE, REJECTS, DUPLICATES, *SUMMARY_TABLES)}
