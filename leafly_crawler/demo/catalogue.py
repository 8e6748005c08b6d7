"""What invented stores and products are made of. The cities are real; any match with a real business is chance."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from leafly_crawler.schema.places import slugify


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


# name, state, ZIP code, latitude, longitude, share of the stores, price level
CITIES = [
    ("Las Vegas", "NV", "89101", 36.17, -115.14, 9, 1.08),
    ("Reno", "NV", "89501", 39.53, -119.81, 5, 0.97),
    ("Henderson", "NV", "89002", 36.04, -114.98, 3, 1.0),
    ("North Las Vegas", "NV", "89030", 36.20, -115.12, 2, 0.9),
    ("Sparks", "NV", "89431", 39.53, -119.75, 2, 0.92),
    ("Carson City", "NV", "89701", 39.16, -119.77, 2, 0.95),
    ("Elko", "NV", "89801", 40.83, -115.76, 1, 1.2),
    ("Pahrump", "NV", "89048", 36.21, -115.98, 1, 0.88),
]
CITIES_NEXT_DOOR = [
    ("Needles", "CA", "92363", 34.85, -114.61, 1, 1.0),
    ("Kingman", "AZ", "86401", 35.19, -114.05, 1, 1.0),
    ("Truckee", "CA", "96161", 39.33, -120.18, 1, 1.0),
]

_PLACES = _words("Quillback, Tinhorn, Alkali, Mothwing, Dry Fork, Ochre, Pinyon Jay, Saltbush, Ninemile, Lantern")
STORE_NAMES = [
    f"{place} {kind}"
    for kind, place in itertools.product(_words("Dispensary, Apothecary, Cannabis Co., & Daughters"), _PLACES)
]
BRANDS = [
    f"{first} {second}"
    for first, second in itertools.product(
        _words("Wickerbee, Halfpenny, Old Gantry, Velmora, Tumblecrest, Juniper's Kiln, Brûlot, Farrowgate"),
        _words("Farms, Labs, Kitchen, Reserve"),
    )
]
STRAIN_NAMES = [
    f"{first} {second}"
    for first, second in itertools.product(
        _words("Lemon, Midnight, Copper, Mango, Glacier, Velvet, Cherry, Dusty, Neon, Basin"),
        _words("Zeppelin, Lullaby, Tractor, Parfait, Comet, Gondola"),
    )
]
EFFECTS = _words("relaxed, happy, euphoric, uplifted, creative, focused, sleepy, hungry, talkative, energetic, giggly")
TERPENES = _words("myrcene, limonene, caryophyllene, pinene, linalool, humulene, terpinolene, ocimene")
AROMAS = _words("citrus, berry, pine, diesel, pepper, vanilla, lavender, mint, coffee, earth, grape, skunk")
TASTES = _words(
    "Watermelon, Blue Raspberry, Mango Chili, Sour Apple, Peach, Peppermint, Salted Caramel, Espresso, Piña Colada"
)

PITCHES = _words(
    "Made in small batches., A staff favourite since opening day!, Tested by an independent lab.,"
    "Back by request — while stocks last., Good company for a slow Sunday., Our growers’ pick of the season 🌵,"
    "Expect a relaxed and happy evening., Bright and uplifting from the start., Keep out of reach of children."
)
CLAIMS = _words(
    "Customers use it to relieve chronic pain., May help with insomnia., Helps ease anxiety and stress.,"
    "Often chosen to treat nausea and loss of appetite., Helps reduce inflammation and sore joints.,"
    "Used for relief from muscle spasms., Patients say it helps with depression., A gentle sleep aid."
)
NON_CLAIMS = _words(
    "High doses may cause anxiety., Not intended to treat or cure any disease., All of the lift without the anxiety."
)
GEAR = _words("510 Battery, Four-Piece Grinder, Hemp Rolling Papers 50ct, Glass Spoon Pipe, Logo T-Shirt, Stash Jar")


@dataclass(frozen=True, slots=True)
class Strain:
    slug: str | None
    name: str | None
    type: str | None
    effects: tuple[str, ...] = ()
    terpenes: tuple[str, ...] = ()
    flavors: tuple[str, ...] = ()


@dataclass(slots=True)
class Product:
    category: str
    title: str
    amount: str  # as a name states it, such as "5pk 2.5g"
    price: float
    grams: list[float] = field(default_factory=list)  # the sizes on sale; the price is the first one's
    thc: float | None = None  # percent where it is sold by weight, else mg in the package
    cbd: float | None = None
    facts: str = ""
    strain: Strain | None = None
    brand: str = ""
    description: str = ""


def invent_strains(seed: int) -> list[Strain]:
    rng = Random(f"{seed} strains")
    return [
        Strain(
            slugify(name),
            name,
            rng.choice(["Hybrid", "Hybrid", "Indica", "Sativa"]),
            tuple(rng.sample(EFFECTS, len(EFFECTS))),
            tuple(rng.sample(TERPENES, 6)),
            tuple(rng.sample(AROMAS, 3)),
        )
        for name in STRAIN_NAMES
    ]


def invent_product(rng: Random, strains: list[Strain]) -> Product:
    (make,) = rng.choices(list(_SHARES), list(_SHARES.values()))
    product = make(rng, rng.choice(strains))
    product.brand = rng.choice(BRANDS)
    product.price *= 0.8 + BRANDS.index(product.brand) % 7 * 0.07
    sentences = [product.facts, *rng.sample(PITCHES, rng.randint(1, 3))]
    if product.strain and rng.random() < 0.7:
        first, second, _ = product.strain.flavors
        sentences.insert(0, f"{product.strain.name} has an aroma of {first} with notes of {second}.")
    if product.category not in ("Accessory", "Seeds", "Clone"):
        claim_chance = 0.5 if product.category in ("Topical", "Other") else 0.18
        for remarks, chance in ((CLAIMS, claim_chance), (NON_CLAIMS, 0.1)):
            remark = rng.choice(remarks)
            if rng.random() < chance:
                sentences.append(remark)
    product.description = " ".join(filter(None, sentences))
    return product


def _flower(rng: Random, strain: Strain) -> Product:
    grams = rng.choice([[3.5], [3.5], [3.5], [7.0], [14.0], [28.0], [1.0, 3.5, 7.0], [3.5, 7.0, 14.0, 28.0]])
    kind = rng.choice(["", "", "", " Flower", " Smalls", " Shake", " Moon Rocks"])
    is_infused = kind == " Moon Rocks"
    grams = [rng.choice([1.0, 3.5])] if is_infused else grams
    thc = rng.gauss(48, 5) if is_infused else rng.gauss(24, 4)
    price = (8 + thc / 5) * grams[0] ** 0.85 * (0.6 if kind == " Shake" else 1)
    amount = f"{grams[0]:g}g" if len(grams) == 1 else ""
    return Product("Flower", f"{strain.name}{kind}", amount, price, grams, thc, strain=strain)


def _preroll(rng: Random, strain: Strain) -> Product:
    joints, each = rng.choice([(1, 1.0), (1, 1.0), (1, 0.5), (2, 0.5), (5, 0.5), (7, 0.5)])
    is_infused, grams = rng.random() < 0.35, joints * each
    title = f"{strain.name} Infused Pre-Roll" if is_infused else f"{strain.name} Pre-Roll"
    amount = f"{joints}pk {grams:g}g" if joints > 1 else f"{grams:g}g"
    thc = rng.gauss(39, 5) if is_infused else rng.gauss(22, 3.5)
    return Product("PreRoll", title, amount, (19 if is_infused else 11) * grams**0.85, [grams], thc, strain=strain)


def _vape(rng: Random, strain: Strain) -> Product:
    grams = rng.choice([0.5, 0.5, 1.0, 1.0, 2.0])
    title = f"{strain.name} {rng.choice(['Cartridge', 'Live Resin Cart', 'Disposable Vape', 'Pod'])}"
    return Product("Cartridge", title, f"{grams:g}g", 46 * grams**0.7, [grams], rng.uniform(72, 93), strain=strain)


def _concentrate(rng: Random, strain: Strain) -> Product:
    grams = rng.choice([0.5, 1.0, 1.0, 1.0])
    kind, price = rng.choice([("Live Rosin", 62), ("Badder", 34), ("Shatter", 26), ("Wax", 28), ("RSO Syringe", 38)])
    title = f"{strain.name} {kind}"
    return Product("Concentrate", title, f"{grams:g}g", price * grams, [grams], rng.uniform(63, 86), strain=strain)


def _edible(rng: Random, _: Strain) -> Product:
    pieces, each = rng.choice([(10, 10), (10, 10), (10, 10), (20, 5), (20, 5), (40, 2.5), (4, 25), (10, 20)])
    total = pieces * each
    kind = rng.choice(["Gummies", "Gummies", "Sleep Gummies", "Chocolates", "Chews", "Mints"])
    amount = rng.choice([f"{total:g}mg", f"{pieces}pk {total:g}mg", f"{total:g}mg THC ({pieces}ct)"])
    facts = f"{pieces} pieces, {each:g}mg THC each."
    return Product("Edible", f"{rng.choice(TASTES)} {kind}", amount, 8 + total / 8, thc=total, facts=facts)


def _beverage(rng: Random, _: Strain) -> Product:
    total = rng.choice([5, 10, 10, 100])
    title = f"{rng.choice(TASTES)} {rng.choice(['Seltzer', 'Soda', 'Iced Tea'])} 12oz"
    return Product("Edible", title, f"{total}mg THC", 6 + total / 10, thc=total)


def _tincture(rng: Random, _: Strain) -> Product:
    thc, cbd = rng.choice([(100, 100), (100, 500), (300, 300), (250, 50)])
    title = f"{rng.choice(['Daybreak', 'Evening', 'Peppermint', 'Even Keel'])} Tincture 30ml"
    return Product("Other", title, f"{thc}mg THC {cbd}mg CBD", 24 + (thc + cbd) / 25, thc=thc, cbd=cbd)


def _capsule(rng: Random, _: Strain) -> Product:
    pieces, each = rng.choice([(10, 10), (20, 5), (30, 10)])
    title, facts = f"{rng.choice(['Daytime', 'Evening'])} Capsules", f"{each}mg THC per capsule."
    return Product("Other", title, f"{pieces}ct {pieces * each}mg", 14 + pieces, thc=pieces * each, facts=facts)


def _topical(rng: Random, _: Strain) -> Product:
    thc, cbd = rng.choice([(100, 100), (250, 250), (50, 400)])
    title = rng.choice(["Trail Balm", "Cooling Lotion", "Warming Salve", "Bath Soak"])
    return Product("Topical", title, f"{thc}mg THC {cbd}mg CBD", 20 + (thc + cbd) / 20, thc=thc, cbd=cbd)


def _plant(rng: Random, strain: Strain) -> Product:
    category, amount, price = rng.choice([("Seeds", "6pk", 55), ("Clone", "", 22)])
    return Product(category, f"{strain.name} {category}", amount, price)


def _gear(rng: Random, _: Strain) -> Product:
    return Product("Accessory", rng.choice(GEAR), "", rng.uniform(4, 30))


_SHARES: dict[Callable[[Random, Strain], Product], int] = {
    _flower: 25,
    _preroll: 17,
    _vape: 18,
    _concentrate: 10,
    _edible: 15,
    _beverage: 3,
    _tincture: 3,
    _capsule: 2,
    _topical: 2,
    _plant: 1,
    _gear: 4,
}
