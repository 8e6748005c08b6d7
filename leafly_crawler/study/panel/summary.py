# moved
from leafly_crawler.study.panel.overview import summary_lines as summary_lines
