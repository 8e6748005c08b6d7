# moved
from leafly_crawler.study.panel.menus import WHOLE as WHOLE
