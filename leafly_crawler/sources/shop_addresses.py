# moved
from leafly_crawler.sources.sitemaps import in_one_language as in_one_language
from leafly_crawler.sources.sitemaps import is_front as is_front
from leafly_crawler.sources.sitemaps import is_of_other_things as is_of_other_things
from leafly_crawler.sources.sitemaps import is_ordinary_page as is_ordinary_page
from leafly_crawler.sources.sitemaps import is_product_page as is_product_page
from leafly_crawler.sources.sitemaps import last_step as last_step
from leafly_crawler.sources.sitemaps import section_of as section_of
from leafly_crawler.sources.sitemaps import worth_reading as worth_reading
