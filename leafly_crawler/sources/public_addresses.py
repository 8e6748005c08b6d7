# moved
from leafly_crawler.sources.addresses import MASK as MASK
from leafly_crawler.sources.addresses import NAMES_A_PRODUCT as NAMES_A_PRODUCT
from leafly_crawler.sources.addresses import is_public as is_public
from leafly_crawler.sources.addresses import public_address as public_address
from leafly_crawler.sources.addresses import public_file_name as public_file_name
from leafly_crawler.sources.addresses import with_public_addresses as with_public_addresses
