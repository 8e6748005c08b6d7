"""Which values of a text column `--shareable` shows. A value that its column's pattern does not match is coded."""

import re

Shown = re.Pattern[str]


def made_of(words: str) -> Shown:
    """Texts that have no words but these, in any case, among their figures and signs."""
    return re.compile(rf"(?:[\W\d_]|(?:{'|'.join(words.split())})(?![^\W\d_]))*+", re.IGNORECASE)


# For what the program or the researcher wrote, and for facts: brands, and the stores' names and places.
AS_IS = re.compile(".*", re.DOTALL)
# Any other id may hold a store's words, or a hash of them that a guess would confirm.
ID = re.compile("[0-9-]+")

_HOST = r"(?:[a-z0-9-]+\.)+[a-z0-9-]+(?::[0-9]+)?"
# A store's id or name. A shop whose saved page gives no host is named after the file, and so after a product.
STORE = re.compile(rf"(?!(?:shopify|woocommerce|web_page):).*|\w+:{_HOST}", re.DOTALL)
SITE = re.compile(rf"(?:https?://)?{_HOST}/?", re.IGNORECASE)

PLATFORM = made_of("leafly weedmaps dutchie jane sweed dispense joint shopify woocommerce web page table")
CURRENCY = re.compile("[A-Za-z]{3}|unknown")
TAX_BASIS = made_of("included excluded unknown all")
MENU_STATUS = made_of("complete incomplete no menu gone failed pending imported")
ORIGIN = made_of("menu product strain page json ld catalogue brand blurb file browser")
SIZE = made_of(
    "percent g gr gm grams? mg milligrams? kg oz ounces? fl ml l lbs? pounds? each ea pcs? pieces? packs? pk ct count "
    "units? x of per half quarter eighth th one two single total thc cbd"
)
CATEGORY = made_of(
    "flowers? pre rolls? prerolls? infused vapes? vaporizers? cartridges? carts? concentrates? extracts? edibles? "
    "gummies chocolates? beverages? drinks? tinctures? capsules? topicals? seeds? clones? plants? accessory "
    "accessories gear apparel disposables? e liquids? juices? nic nicotine salts? prefilled pods? devices? kits? mods? "
    "tanks? coils? pouch pouches oral tobacco cbd thc and other pens? whole small buds? shake ground live cured resin "
    "rosin distillate shatter wax budder badder sauce crumble sugar diamonds hash kief rso oils? candy candies chews? "
    "soft baked goods troches? sublingual ingestible inhalable rolling papers? batteries battery indica sativa hybrid"
)
# The program's own commonest reasons. Others may quote a cell, a category or an address.
REASON = re.compile(
    r"no name and no description|no listing_id|no collection date|the saved pages hold [\d,]+ of [\d,]+ products"
    r"|no page of its menu is among the files|the subset leaves out some of its listings"
)
