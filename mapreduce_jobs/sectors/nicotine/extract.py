"""All the features of one listing."""

from mapreduce_jobs.sectors.common.found import Derived, Found
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.nicotine.columns import CONSUMED, LIQUIDS, ORAL, PUFFED
from mapreduce_jobs.sectors.nicotine.counts import put_count
from mapreduce_jobs.sectors.nicotine.flavors import put_flavors
from mapreduce_jobs.sectors.nicotine.forms import put_form
from mapreduce_jobs.sectors.nicotine.kinds import put_nicotine_type, put_synthetic
from mapreduce_jobs.sectors.nicotine.liquids import put_liquid
from mapreduce_jobs.sectors.nicotine.listing import Listing
from mapreduce_jobs.sectors.nicotine.puffs import put_puffs
from mapreduce_jobs.sectors.nicotine.strengths import put_liquid_strength, put_oral_strength


def extract(listing: Listing, words: Words) -> Found:
    found = Found()
    form = put_form(listing, found)
    if form not in CONSUMED:
        return found
    count_from_size = None
    if form in LIQUIDS:
        put_liquid_strength(listing, found)
        count_from_size = put_liquid(listing, form, found)
        put_nicotine_type(listing, found)
    if form in PUFFED:
        put_puffs(listing, found)
    if form == ORAL:
        put_oral_strength(listing, found)
    if form in (*LIQUIDS, ORAL):
        put_synthetic(listing, found)
    put_count(listing, form, count_from_size, found)
    put_flavors(listing, form, words, found)
    _put_totals(found)
    puffs, liquid = found.values.get("puffs"), found.values.get("liquid_ml")
    if puffs and liquid and not 50 <= puffs / liquid <= 4000:
        found.flags.add("puffs_unlike_liquid")
    return found


def _put_totals(found: Found) -> None:
    value = found.values.get
    if value("liquid_ml") and "pack_size_unknown" not in found.flags:
        working = "liquid_ml x pack_count" if value("pack_count") else "liquid_ml, as no pack is mentioned"
        found.put("volume_ml", found.values["liquid_ml"] * value("pack_count", 1), Derived(working), "package_total")
    for strength, amount in (("nicotine_mg_ml", "volume_ml"), ("nicotine_mg_piece", "pack_count")):
        if strength in found.values and amount in found.values:
            total = found.values[strength] * found.values[amount]
            found.put("nicotine_mg_package", total, Derived(f"{strength} x {amount}"), "package_total")
