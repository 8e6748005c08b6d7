# moved
from leafly_crawler.study.statements import corrections_sentence as corrections_sentence
