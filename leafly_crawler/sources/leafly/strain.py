# moved
from leafly_crawler.sources.fields import STRAIN_TYPES as STRAIN_TYPES
from leafly_crawler.sources.leafly.product import item_strain as item_strain
from leafly_crawler.sources.leafly.product import parse_strain_page as parse_strain_page
