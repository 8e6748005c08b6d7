"""What the invented makers make. A number always gives the same good, so shops have goods in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from random import Random

_BRANDS = "Quillvane|Orrowick|Pell & Tarn|Zephrine|Marlowick|Ottavane|Brindlecove|Yarrowmere|Kestrova".split("|")
_LINES = "Arc Bolt Comet Delta Echo Fjord Glide Halo Ion Jet Kite Loop Mesa Nova Orbit Pike Quest".split()
_FLAVORS = (
    "Mango|Watermelon Ice|Blue Raspberry|Strawberry Kiwi|Cool Mint|Menthol|Virginia Tobacco|Vanilla Custard"
    "|Cola|Peach Ice|Cotton Candy|Coffee|Cinnamon|Grape|Crème Brûlée|Clear"
).split("|")

Choice = tuple[tuple[str, ...], int]  # a value for each of the good's option names, and the usual price in cents


@dataclass(frozen=True, slots=True)
class Good:
    name: str
    brand: str
    category: str
    description: str
    option_names: tuple[str, ...]  # none for a good that comes in one way only
    choices: tuple[Choice, ...]


def _disposable(brand: str, line: str, rng: Random) -> Good:
    puffs, percent = rng.choice([600, 2500, 5000, 9000, 15000, 25000]), rng.choice([2, 5, 5, 5])
    origin = "tobacco-free nicotine" if rng.random() < 0.2 else "salt nicotine"
    text = f"Prefilled with {2 + puffs // 1200}mL of e-liquid at {percent}% {origin}. Up to {puffs:,} puffs."
    choices = tuple(((flavor,), 900 + puffs // 16) for flavor in rng.sample(_FLAVORS, rng.randint(2, 5)))
    return Good(f"{line} {puffs} Puffs Disposable Vape", brand, "Disposables", text, ("Flavor",), choices)


def _liquid(brand: str, line: str, rng: Random) -> Good:
    flavor, base = rng.choice(_FLAVORS), rng.randrange(500, 900)
    text = f"A freebase e-liquid that tastes of {flavor.lower()}. 70% VG, 30% PG."
    choices = tuple(((f"{mg}mg", f"{ml}mL"), base + 12 * ml) for ml in (60, 100) for mg in (0, 3, 6))
    return Good(f"{line} {flavor} E-Liquid", brand, "E-Liquids", text, ("Strength", "Size"), choices)


def _salt(brand: str, line: str, rng: Random) -> Good:
    flavor, cents = rng.choice(_FLAVORS), rng.randrange(1100, 1700)
    text = "A nicotine salt e-liquid for refillable pod systems."
    choices = tuple(((f"{mg}mg",), cents) for mg in (25, 50))
    return Good(f"{line} {flavor} Nic Salt 30mL", brand, "Nicotine Salts", text, ("Strength",), choices)


def _pouches(brand: str, line: str, rng: Random) -> Good:
    name = f"{line} {rng.choice(_FLAVORS)} Nicotine Pouches {rng.choice([15, 20])}ct"
    choices = tuple(((f"{mg}mg",), 450 + 20 * mg) for mg in (3, 6, 9))
    return Good(name, brand, "Nicotine Pouches", "Slim white pouches in a can.", ("Strength",), choices)


def _device(brand: str, line: str, rng: Random) -> Good:
    text = f"A refillable pod system with a {rng.choice([800, 1000, 1500])}mAh battery. E-liquid is sold separately."
    return Good(f"{line} Pod System Kit", brand, "Devices", text, (), (((), rng.randrange(1900, 4500)),))


def _cbd(brand: str, line: str, rng: Random) -> Good:
    mg = rng.choice([300, 750, 1500])
    text = f"Hemp-derived gummies with {mg // 30}mg of CBD each."
    return Good(f"{line} CBD Gummies {mg}mg 30ct", brand, "CBD", text, (), (((), 1800 + 2 * mg),))


_MAKERS: list[Callable[[str, str, Random], Good]] = [
    *(_disposable, _liquid, _device, _pouches, _salt, _disposable, _cbd),
    *(_liquid, _disposable, _salt, _device, _disposable, _pouches),
]


@lru_cache(maxsize=8192)
def good(number: int) -> Good:
    # The three lists' lengths have no common factor, so a name comes again only after their product.
    series = number // (len(_BRANDS) * len(_LINES) * len(_MAKERS))
    brand = _BRANDS[number % len(_BRANDS)]
    line = f"{brand} {_LINES[number % len(_LINES)]}" + f" V{series + 1}" * bool(series)
    return _MAKERS[number % len(_MAKERS)](brand, line, Random(number))
