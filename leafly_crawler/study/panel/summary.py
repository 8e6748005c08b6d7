"""A panel in words, for the terminal."""

from collections import defaultdict
from collections.abc import Iterator

from leafly_crawler.schema.panel import PANEL_PRICE_INDEX, WAVES
from leafly_crawler.study.panel.folder import Panel
from leafly_crawler.study.panel.geks import FEWEST_STORES
from leafly_crawler.study.panel.price_index import ALL, by_country
from mapreduce_jobs.sectors.common.countries import in_country

_COUNTS = {
    "stores": "stores",
    "stores_whole": "whole",
    "listed": "listed",
    "added": "added",
    "returned": "returned",
    "removed": "removed",
    "unobserved": "unobserved",
    "price_changed": "repriced",
}


def summary_lines(panel: Panel) -> Iterator[str]:
    waves, index = (panel.open(table).read().to_pylist() for table in (WAVES, PANEL_PRICE_INDEX))
    countries = by_country(index)
    overall: dict[int, str] = defaultdict(str)
    for country, own in countries.items():
        for row in own:
            if row["form"] == ALL:
                overall[row["wave"]] += _level(row) + f" {country}" * (len(countries) > 1)
    width = max(len("source"), *(len(wave["source"]) for wave in waves))
    headings = "".join(f"   {heading}" for heading in _COUNTS.values())
    yield f"wave  {'date':<10}  {'source':<{width}}{headings}  price index"
    for wave in waves:
        date = f"{wave['wave_date']:%Y-%m-%d}" if wave["wave_date"] else "unknown"
        counts = "".join(f"{wave[name]:>{len(heading) + 3},}" for name, heading in _COUNTS.items())
        yield f"{wave['wave']:>4}  {date:<10}  {wave['source']:<{width}}{counts}  {overall[wave['wave']]}"

    if len(waves) > 1:
        for country, own in countries.items():
            heading = f"List prices in wave {len(waves)}{in_country(country)}"
            yield f"\n{heading} (GEKS-Jevons, wave 1 = 100, with 95% intervals)"
            yield f"  {'form':<16}{'listings':>9}{'stores':>8}  price index"
            for row in own:
                if row["wave"] == len(waves):
                    yield f"  {row['form']:<16}{row['n']:>9,}{row['stores']:>8,}  {_level(row)}"
        if any(row["price_index"] is None for row in index):
            yield "There is no index where no like-for-like price links a wave to the first."
        if any(row["price_index"] and row["price_index_low"] is None for row in index):
            yield f"An interval needs {FEWEST_STORES} stores."
    yield ""
    if earlier := sum(wave["earlier_sightings"] for wave in waves):
        yield f"Note: Each wave has a listing's last row. Earlier rows within a wave were left out: {earlier:,}."
    yield from (f"Note: {caution}" for caution in panel.read_manifest().cautions)


def _level(row: dict[str, float | None]) -> str:
    level, low, high = (row[f"price_index{end}"] for end in ("", "_low", "_high"))
    if level is None:
        return "    none"
    return f"{level:8.1f}" + (f" ({low:.1f} to {high:.1f})" if low and high and row["wave"] != 1 else "")
