"""Whether a column of weights or quantities is the size of the package. It may be stock, or a weight for shipping."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from leafly_crawler.importing.tables.choices import Choices
from leafly_crawler.importing.tables.headers import Meaning, likeliest, meanings, unit_of, words_of
from leafly_crawler.importing.tables.sample import LOOKS, Sample, is_bare
from leafly_crawler.importing.tables.vocabulary import MEASURES
from leafly_crawler.storage.delimited import header_key

QUANTITIES = ("quantity", "qty", "amount")

_GRAMS = re.compile(r"(?<![\d./])(\d*\.?\d+)\s?(?:g|grams?)\b", re.I)
_OF_A_PARCEL = re.compile(r"(?:product|item)?(?:length|width|height|depth|dimensions?)(?:in|cm|mm)?|.*shipping.*")
_ONLY_IN_GRAMS = {"3.5", "3,5", "3.50", "3,50", "7", "7.0", "14", "14.0", "28", "28.0"}


@dataclass(frozen=True)
class WeightCheck:
    name: str
    headers: list[str]
    sample: Sample
    choices: Choices
    note: Callable[[str], None]

    def checked(self, position: int, meaning: Meaning) -> Meaning | None:
        """The meaning that the column's values bear out."""
        header = self.headers[position]
        if meaning.column == "quantity" and self._beside("quantity_unit"):
            return meaning
        is_bare_column = self.sample.share(position, is_bare) > 0.5
        has_units = not is_bare_column and self.sample.share(position, LOOKS["size"]) >= 0.5
        unit = self.choices.unit("quantity" if meaning.key in QUANTITIES else "size") or unit_of(header, "size")
        size = meaning._replace(column="size", unit=unit)
        is_measured = bool(unit) or any(map(self._holds_measures, self._beside("size_unit")))
        if meaning.key in QUANTITIES:
            if has_units or (is_bare_column and is_measured):
                return size._replace(is_usual=False, rank=300)
            has_size = any(m.column == "size" and m.is_usual for each in self.headers for m in meanings(each))
            if is_bare_column and meaning.key != "amount" and not has_size:
                self._carry(header, "has no unit, and may be stock", f"--column size={header!r} --unit size=g")
            return None
        if meaning.key in ("weight", "wt") and not self.choices.unit("size") and self.sample.filled(position):
            if self._is_for_shipping(position, unit):
                self._carry(header, "seems to be a weight for shipping", f"--column size={header!r}")
                return None
            if is_bare_column and not is_measured and not self._is_in_grams(position):
                self._carry(header, "has no unit", "--unit size=g or --unit size=oz")
                return None
            return size
        if meaning.key == "unit":  # a size such as 3.5g, unless it is the unit of another column
            return size if has_units and not self._beside("size", position) else None
        return size if meaning.is_usual or has_units or (is_bare_column and unit) else None

    def _carry(self, header: str, doubt: str, option: str) -> None:
        self.note(f"{self.name}: {header} {doubt}, so no size was taken from it. If it is the size, pass {option}.")

    def _beside(self, column: str, but: int = -1) -> list[int]:
        return [n for n, h in enumerate(self.headers) if n != but and any(m.column == column for m in meanings(h))]

    def _holds_measures(self, position: int) -> bool:
        return self.sample.share(position, lambda text: text.lower() in MEASURES) > 0

    def _is_for_shipping(self, position: int, unit: str) -> bool:
        def is_heavy(text: str) -> bool:
            return bool(re.search(r"(?<![a-z])(?:lbs?|kg|pounds?)$", text, re.I))

        if unit in ("lb", "kg") or any(
            self.sample.share(n, is_heavy) > 0.5 for n in (position, *self._beside("size_unit"))
        ):
            return True
        agreements = self._agreements(position) if unit in ("", "g") and not self._beside("size_unit") else []
        if len(agreements) > 1 or any(agreements):
            return sum(agreements) * 3 < len(agreements)
        is_parcel = any(_OF_A_PARCEL.fullmatch(header_key(h.rpartition("/")[2])) for h in self.headers)
        is_shopify = "grams" in words_of(self.headers[position]) and "variant" in self.headers[position].lower()
        return (is_parcel or is_shopify) and not self._is_in_grams(position)

    def _is_in_grams(self, position: int) -> bool:
        """The column has weights of the trade, or those that the products' names state."""
        figures = {text.removesuffix("g").strip() for text in self.sample.filled(position)}
        return any(self._agreements(position)) or bool(figures & {"3.5", "3,5", "3.50"}) or figures <= _ONLY_IN_GRAMS

    def _agreements(self, position: int) -> list[bool]:
        """For each row whose name states grams, whether this column's bare figure is that weight or a pack of it."""
        names = next((n for n, header in enumerate(self.headers) if likeliest(header) == "name"), position)
        agreements = []
        for name, cell in zip(self.sample.cells(names), self.sample.cells(position), strict=False):
            if name and cell and re.fullmatch(r"\d*\.?\d+", cell) and (stated := _GRAMS.findall(name)):
                is_pack = re.search(r"pack|pk\b|\dx|x ?\d", name, re.I)
                agreements.append(any(abs(float(g) - float(cell)) < 0.1 for g in stated) or bool(is_pack))
        return agreements
