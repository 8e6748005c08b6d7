# moved
from leafly_crawler.study.panel.comparison import compare as compare
