# moved
from leafly_crawler.study.statements import coverage_sentence as coverage_sentence
