"""What the practice site has to sell. This is the truth that a crawl is compared with."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from leafly_crawler.demo.catalogue import Strain

STATE = "NV"


@dataclass(frozen=True, slots=True)
class MarketStore:
    id: int
    slug: str
    name: str
    city: str
    state: str
    zip: str
    latitude: float
    longitude: float
    products: int  # 0 for a store without a menu
    tag: str = "REC"
    includes_tax: bool = False


@dataclass(frozen=True, slots=True)
class Deal:
    kind: Literal["sale", "bogo", "bundle"]
    percent: int
    is_fixed_price: bool = False
    is_active: bool = True

    def cents(self, price: float) -> int:
        return round(price * (100 - self.percent))


@dataclass(slots=True)
class PriceOption:
    id: int
    price: float | str | None  # text where a user's table holds no number
    size: str | None
    quantity: float | None = None
    unit: str | None = None
    is_medical: bool | None = False


@dataclass(slots=True)
class MenuItem:
    id: int
    name: str | None
    brand: str | None
    category: str | None
    options: list[PriceOption]
    description: str | None = None
    description_on: Literal["menu", "catalogue", "product_page", "json_ld"] = "menu"
    strain: Strain | None = None
    strain_on: Literal["menu", "product_page", "browser"] = "menu"
    thc: float | str | None = None
    thc_unit: str | None = None
    cbd: float | str | None = None
    cbd_unit: str | None = None
    deal: Deal | None = None
    catalogue_id: int | str | None = None
    subcategory: str | None = None
    picture: int | None = None


class Market(ABC):
    """Stores and their menus. Menus are made on demand, so that a large state starts at once."""

    def __init__(self, listed: list[MarketStore], strains: list[Strain]) -> None:
        self.listed = listed  # in the directory's order, with the stores of other states
        self.stores = [store for store in listed if store.state == STATE]
        self.strains = {strain.slug: strain for strain in strains}
        self.menu_changes = Counter[int]()  # by store
        self._changed_menus: dict[int, list[MenuItem]] = {}

    @abstractmethod
    def _stocked(self, store: MarketStore) -> list[MenuItem]: ...

    def menu(self, store: MarketStore) -> list[MenuItem]:
        return self._changed_menus[store.id] if store.id in self._changed_menus else self._stocked(store)

    def set_menu(self, store: MarketStore, items: list[MenuItem]) -> None:
        self._changed_menus[store.id] = items
        self.menu_changes[store.id] += 1

    def rows(self, stores: list[MarketStore] | None = None) -> Iterator[dict[str, Any]]:
        """A row a price option, named as in LISTINGS, as a crawl with every detail would find it now."""
        for store in self.stores if stores is None else stores:
            for item in self.menu(store):
                for option in item.options:
                    yield _row(store, item, option)


def _row(store: MarketStore, item: MenuItem, option: PriceOption) -> dict[str, Any]:
    deal, price = item.deal, option.price
    is_on_sale = deal and deal.kind == "sale" and deal.is_active
    return {
        "listing_id": f"{store.id}-{item.id}-{option.id}",
        "dispensary_id": str(store.id),
        "menu_item_id": str(item.id),
        "variant_id": str(option.id),
        "dispensary_name": store.name,
        "city": store.city,
        "state": store.state,
        "name": item.name,
        "brand": item.brand,
        "category": item.category,
        "description": item.description,
        "description_origin": item.description_on if item.description else None,
        "price": price,
        "sale_price": deal.cents(price) / 100 if deal and is_on_sale and isinstance(price, float) else None,
        "tax_basis": "included" if store.includes_tax else "excluded",
        "is_medical": option.is_medical,
        "size": option.size,
        "thc": item.thc,
        "thc_unit": item.thc_unit,
        "cbd": item.cbd,
        "cbd_unit": item.cbd_unit,
        "strain_name": item.strain.name if item.strain else None,
        "strain_type": item.strain.type.lower() if item.strain and item.strain.type else None,
    }
