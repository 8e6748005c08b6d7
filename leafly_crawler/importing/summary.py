# moved
from leafly_crawler.importing.account import account as account
from leafly_crawler.importing.account import summary as summary
