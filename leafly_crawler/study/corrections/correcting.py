# moved
from leafly_crawler.study.validation.corrections import process_corrected as process_corrected
