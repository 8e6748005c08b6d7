# moved
from leafly_crawler.study.panel.waves import open_wave as open_wave
