# moved
from leafly_crawler.study.statements import as_percent as as_percent
from leafly_crawler.study.statements import validation_sentence as validation_sentence
