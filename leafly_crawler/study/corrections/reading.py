# moved
from leafly_crawler.study.validation.corrections import CorrectionsFile as CorrectionsFile
