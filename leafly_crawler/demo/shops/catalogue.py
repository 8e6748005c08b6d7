"""What one shop sells, and at what prices. Products are made on demand, so a large shop takes no memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from leafly_crawler.demo.shops.goods import Good, good

FIRST_ID = 10_000
IDS_A_PRODUCT = 10  # its own, then its options'


@dataclass(slots=True)
class Option:
    id: int
    values: tuple[str, ...]
    cents: int
    sale_cents: int | None
    in_stock: bool

    @property
    def title(self) -> str:
        return " / ".join(self.values)

    @property
    def paid(self) -> int:
        return self.sale_cents or self.cents


@dataclass(slots=True)
class Product:
    number: int
    good: Good
    options: list[Option]

    @property
    def id(self) -> int:
        return FIRST_ID + self.number * IDS_A_PRODUCT

    @property
    def handle(self) -> str:
        return f"{slug(self.good.category)}-{self.number}"

    @property
    def path(self) -> str:
        return f"/products/{self.handle}"

    @property
    def paid_range(self) -> tuple[int, int]:
        paid = [option.paid for option in self.options]
        return min(paid), max(paid)


class Catalogue:
    def __init__(self, name: str, products: int, currency: str, seed: int, week: int) -> None:
        self.name, self.currency, self._seed, self._week = name, currency, seed, week
        # The products on sale, in the order shown. Each later week the oldest fiftieth gives way to new ones.
        first = (week - 1) * (products // 50)
        self.numbers: Sequence[int] = range(first, first + products)

    def __iter__(self) -> Iterator[Product]:
        return map(self.product, self.numbers)

    def product(self, number: int) -> Product:
        dice = blake2b(f"{self._seed} {self.name} {number}".encode(), digest_size=16).digest()
        product = Product(number, good(2 * number + dice[0] % 2), [])
        dollars_dearer = dice[1] % 3 + (self._week + dice[2] % 10 - 1) // 10  # a tenth rise each week
        for place, (values, usual) in enumerate(product.good.choices, 1):
            cents = (usual // 100 + dollars_dearer) * 100 + 99
            is_on_sale = dice[3] < 40 and (dice[3] % 2 == 0 or place == 1)
            sale_cents = cents * 4 // 5 if is_on_sale else None
            product.options.append(Option(product.id + place, values, cents, sale_cents, dice[3 + place] > 30))
        return product

    def at(self, path: str) -> Product | None:
        number = path.rpartition("-")[2]
        if number.isdecimal() and len(number) < 10 and int(number) in self.numbers:
            product = self.product(int(number))
            return product if product.path == path else None
        return None


def slug(text: str) -> str:
    return text.lower().replace(" ", "-")


def decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
