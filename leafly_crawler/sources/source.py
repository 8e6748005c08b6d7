# moved
from leafly_crawler.sources.known import Source as Source
from leafly_crawler.sources.known import dispensary_id as dispensary_id
from leafly_crawler.sources.menus import Item as Item
from leafly_crawler.sources.menus import Menu as Menu
from leafly_crawler.sources.menus import NotAMenu as NotAMenu
from leafly_crawler.sources.menus import Reading as Reading
from leafly_crawler.sources.menus import Wrapping as Wrapping
from leafly_crawler.sources.menus import item_of as item_of
from leafly_crawler.sources.menus import place as place
from leafly_crawler.sources.menus import supplemented as supplemented
from leafly_crawler.sources.menus import without_secrets as without_secrets
