"""A seeded state of any size, whose stores list the catalogue's products with the mess of real menus."""

from functools import cache, lru_cache
from itertools import islice
from random import Random

import pyarrow as pa

from leafly_crawler.demo.catalogue import CITIES, CITIES_NEXT_DOOR, STORE_NAMES, Product, invent_product, invent_strains
from leafly_crawler.demo.market import Deal, Market, MarketStore, MenuItem, PriceOption
from leafly_crawler.errors import InputError
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.places import slugify

DEFAULT_STORES = 48
DEFAULT_PRODUCTS = 6000

_PRICE_LEVELS = {city[0]: city[-1] for city in CITIES + CITIES_NEXT_DOOR}
_WEEKLY_TURNOVER = 0.04
_WEEKLY_REPRICING = 0.1

_NAME_STYLES = [
    "{brand} | {title} {amount}",
    "{brand} - {title} - {amount}",
    "{title} {amount}",
    "{title} [{amount}]",
    "{brand} {title} ({amount})",
]
_DEALS = [
    Deal("sale", 20),
    Deal("sale", 25),
    Deal("sale", 30, is_fixed_price=True),
    Deal("sale", 40, is_active=False),
    Deal("bogo", 50),
    Deal("bundle", 15),
]


class GeneratedMarket(Market):
    """`stores` stores in Nevada, a third of them without a menu, with `products` menu items between them in week 1."""

    remembered_menus = 1024  # all of the largest real state's, since product pages are visited store by store in turn

    def __init__(
        self, stores: int = DEFAULT_STORES, products: int = DEFAULT_PRODUCTS, seed: int = 1, week: int = 1
    ) -> None:
        rng = Random(f"{seed} stores")
        listed = [invent_store(n, size, rng) for n, size in enumerate(_menu_sizes(stores, products, rng))]
        listed += [invent_store(stores + n, 20, rng, is_next_door=True) for n in range(stores // 6 + 1)]
        rng.shuffle(listed)
        self._strains = invent_strains(seed)
        super().__init__(listed, self._strains)
        self._seed, self._week = seed, week
        self._catalogue_size = max(products // 4, 2 * max(store.products for store in listed))
        self._product = cache(self._invent_product)
        self._recent_menus = lru_cache(self.remembered_menus)(self._invent_menu)

    def _stocked(self, store: MarketStore) -> list[MenuItem]:
        return self._recent_menus(store)

    def _invent_product(self, number: int) -> Product:
        return invent_product(Random(f"{self._seed} product {number}"), self._strains)

    def _invent_menu(self, store: MarketStore) -> list[MenuItem]:
        rng = Random(f"{self._seed} menu {store.id}")
        price_level = _PRICE_LEVELS[store.city] * rng.uniform(0.88, 1.12)
        item_ids = iter(range(store.id * 10**6, (store.id + 1) * 10**6))

        def new_items(count: int) -> list[MenuItem]:
            numbers = rng.sample(range(self._catalogue_size), count)
            return [_shelve(self._product(n), n, store, next(item_ids), price_level, rng) for n in numbers]

        items = new_items(store.products)
        for _ in range(1, self._week):
            items = [item for item in items if rng.random() > _WEEKLY_TURNOVER]
            for item in items:
                if rng.random() < _WEEKLY_REPRICING:
                    _reprice(item, rng.choice([0.8, 0.9, 0.9, 1.1]))
            items += new_items(round(store.products * _WEEKLY_TURNOVER))
        return items


class _MarketReadOnce(GeneratedMarket):
    remembered_menus = 1


def generate_listings(rows: int, seed: int = 1) -> pa.Table:
    """Price options of a generated state, as a table with some of the columns of LISTINGS."""
    market = _MarketReadOnce(max(6, rows // 300), max(rows, 6), seed)
    schema = pa.schema([LISTINGS.arrow.field(name) for name in next(market.rows()) if name != "description_origin"])
    records, batches = islice(market.rows(), rows), []
    while batch := list(islice(records, 32_768)):
        batches.append(pa.RecordBatch.from_pylist(batch, schema))
    return pa.Table.from_batches(batches, schema)


def invent_store(number: int, products: int, rng: Random, is_next_door: bool = False) -> MarketStore:
    cities = CITIES_NEXT_DOOR if is_next_door else CITIES
    ((city, state, zip_code, latitude, longitude, _, _),) = rng.choices(cities, [city[5] for city in cities])
    name = f"{STORE_NAMES[number % len(STORE_NAMES)]} - {city}"
    return MarketStore(
        id=1001 + number,
        slug=slugify(name) + [f"-{number}", f"---{number}", f"-{number}-"][number % 3],  # real slugs are as untidy
        name=name,
        city=city,
        state=state,
        zip=zip_code,
        latitude=round(latitude + rng.uniform(-0.05, 0.05), 6),
        longitude=round(longitude + rng.uniform(-0.05, 0.05), 6),
        products=products,
        tag=rng.choice(["REC"] * 6 + ["MED & REC"] * 3 + ["MED"]),
        includes_tax=rng.random() < 0.25,
    )


def _menu_sizes(stores: int, products: int, rng: Random) -> list[int]:
    if stores < 1 or products < 0:
        raise InputError("The practice site needs at least one store, and no fewer than 0 products.")
    weights = [0 if number % 3 == 2 else rng.uniform(1, 3) for number in range(stores)]
    total = sum(weights)
    sizes = [int(products * weight / total) for weight in weights]
    for number in [number for number, weight in enumerate(weights) if weight][: products - sum(sizes)]:
        sizes[number] += 1
    return sizes


def _reprice(item: MenuItem, factor: float) -> None:
    for option in item.options:
        if isinstance(option.price, float):
            option.price = round(option.price * factor, 2)


def _shelve(
    product: Product, number: int, store: MarketStore, item_id: int, price_level: float, rng: Random
) -> MenuItem:
    """The catalogue's product `number` as one store lists it: in its own spelling, and at its own price."""
    item = MenuItem(
        item_id,
        _name(product, store, rng),
        _brand(product, store, rng),
        product.category,
        _options(product, store, item_id, price_level * rng.uniform(0.92, 1.08)),
        strain=product.strain,
        picture=number if rng.random() < 0.9 else None,
    )
    if product.thc and rng.random() < 0.85:
        item.thc = round(product.thc * rng.uniform(0.96, 1.04), 2) if product.grams else float(product.thc)
        item.cbd = float(product.cbd or 0)
        item.thc_unit = item.cbd_unit = "percent" if product.grams else "mg"
    if rng.random() < 0.85:
        item.description = _mess(product.description, rng)
        item.description_on = rng.choice(("menu",) * 7 + ("catalogue", "product_page", "product_page", "json_ld"))
        item.catalogue_id = number + 1 if item.description_on == "catalogue" else None
    item.strain_on = rng.choice(("menu",) * 6 + ("product_page", "browser"))
    if rng.random() < 0.08 * (store.id % 5):
        item.deal = rng.choice(_DEALS)
    elif rng.random() < 0.003:
        item.options[0].price = 0.01  # a placeholder
    return item


def _name(product: Product, store: MarketStore, rng: Random) -> str:
    amount = product.amount
    if store.id % 3 == 0 and product.category == "Flower":
        amount = {"3.5g": "1/8 oz", "7g": "1/4 oz", "14g": "Half Oz", "28g": "1oz"}.get(amount, amount)
    elif store.id % 3 == 1:
        amount = amount.replace("0.5g", ".5g").replace("mg", " MG")
    style = _NAME_STYLES[store.id % len(_NAME_STYLES)]
    name = style.format(brand=product.brand, title=product.title, amount=amount)
    name = name.removesuffix("[]").removesuffix("()").rstrip(" -")
    if product.strain and store.id % 4 == 0:
        name += f" - {product.strain.type}"
    return rng.choice([name.upper(), f"🔥 {name}", f"{name} ", f"*NEW*\t{name}"]) if rng.random() < 0.1 else name


def _brand(product: Product, store: MarketStore, rng: Random) -> str | None:
    if store.id % 7 == 3:
        return product.brand.upper()
    return product.brand if rng.random() < 0.95 else None


def _options(product: Product, store: MarketStore, item_id: int, price_level: float) -> list[PriceOption]:
    sizes = [(f"{g:g}g", g, "g", (g / product.grams[0]) ** 0.85) for g in product.grams] or [("1each", 1.0, "each", 1)]
    patients = {"REC": [False], "MED": [True], "MED & REC": [False, True]}[store.tag]
    options: list[PriceOption] = []
    for size, quantity, unit, scale in sizes:
        for is_medical in patients:
            price = max(2.0, float(round(product.price * price_level * scale * (0.85 if is_medical else 1))))
            options.append(PriceOption(item_id * 10 + len(options), price, size, quantity, unit, is_medical))
    return options


def _mess(description: str, rng: Random) -> str:
    roll = rng.random()
    if roll < 0.3:
        return "<p>" + description.replace(". ", ".</p><p>", 1).replace(" — ", "&nbsp;&mdash; ") + "</p>"
    if roll < 0.4:
        return description.replace(". ", ".\n\n")
    return description.replace("’", "â€™").replace("—", "â€”") if roll < 0.45 else description
