# moved
from leafly_crawler.study.subsets import check_place as check_place
from leafly_crawler.study.subsets import flow_lines as flow_lines
from leafly_crawler.study.subsets import make_subset as make_subset
