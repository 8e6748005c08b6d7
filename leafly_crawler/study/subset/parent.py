# moved
from leafly_crawler.study.subsets import Parent as Parent
