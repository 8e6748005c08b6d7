# moved
from leafly_crawler.study.areas.step import add_areas as add_areas
from leafly_crawler.study.areas.step import boundaries_path as boundaries_path
from leafly_crawler.study.areas.step import drop_areas as drop_areas
