import random

import pytest

from mapreduce_jobs.sectors.common.findings import as_text
from mapreduce_jobs.sectors.nicotine.columns import FEATURE_COLUMNS, FORMS
from mapreduce_jobs.sectors.nicotine.reasons import REASONS
from mapreduce_jobs.steps.products import FLAGS
from mapreduce_jobs.steps.row_sectors import with_sectors
from mapreduce_jobs.steps.user_files import load_words
from tests.jobs.sectors.nicotine.support import extracted, read_cases
from tests.jobs.support import listings

CASES = [case | {"price": 12.0} for case in read_cases("cases.csv") + read_cases("form_cases.csv")]
COLUMNS = [column.name for column in FEATURE_COLUMNS]
PIECES = """0 00 1 2 5 10 60 0.0 1,5 25.000 999999999999 ٣ ² k K x × % mg ml mg/ml mg/g puffs pack of cans pouches
pods kit two twin dozen ( ) [ ] | / - + : , . \\n İ ſ Ω disposable e-liquid shortfill cigars carton sampler
nicotine mango ice Includes: Flavors: salt strength zero""".split()


def features(rows):
    return [{name: row[name] for name in COLUMNS} for row in rows]


def test_every_value_has_evidence_with_a_reason():
    rows, evidence = extracted(*CASES)
    stated = {
        (row["listing_id"], name, as_text(value))
        for row in rows
        for name in COLUMNS
        for value in (row[name] if isinstance(row[name], list) else [row[name]])
        if value is not None and value is not False
    }
    assert stated == {(line["listing_id"], line["column"], line["value"]) for line in evidence}
    assert {line["rule"] for line in evidence} == set(REASONS.of_rules)
    assert {flag for row in rows for flag in row["flags"]} <= set(FLAGS)
    assert not any(row["thc_mg_package"] or row["thc_pct"] for row in rows)


def test_a_row_does_not_depend_on_the_others():
    order = random.Random(1).sample(range(len(CASES)), len(CASES) // 2)
    whole = features(extracted(*CASES)[0])
    assert features(extracted(*(CASES[at] for at in order))[0]) == [whole[at] for at in order]


def test_a_warning_and_an_advertisement_change_nothing():
    added = "\nWARNING: Nicotine salt is addictive.\nAlso available in Cola, 45mg, 7ml and 900 puffs."
    longer = [case | {"description": case.get("description", "") + added} for case in CASES]
    assert features(extracted(*longer)[0]) == features(extracted(*CASES)[0])


def test_figures_are_read_in_any_spelling_and_order():
    draw, rows, wanted = random.Random(2), [], []
    for _ in range(300):
        mg, ml, puffs, count = (draw.choice(values) for values in ([20, 35, 50], [6, 12.5, 18], [4000, 15000], [3, 10]))
        parts = [
            draw.choice([f"{mg}mg", f"{mg} MG/ML", f"{mg / 10:g}%", f"{mg / 10}% ({mg}mg)"]),
            draw.choice([f"{ml}ml", f"{ml} mL"]),
            draw.choice([f"{puffs} puffs", f"{puffs:,} Puffs", f"{puffs // 1000}K Puffs"]),
            draw.choice([f"{count} Pack", f"{count}pk", f"Box of {count}"]),
        ]
        text = draw.choice([" / ", " - ", " | ", "\n"]).join(draw.sample(parts, 4))
        place = "description" if "\n" in text else "variant"
        rows.append({"name": "Nimbus Disposable", place: text, "price": 30.0})
        wanted.append((mg, ml, puffs, count, round(30 / (ml * count), 4), round(3000 / (mg * ml * count), 4)))
    names = ("nicotine_mg_ml", "liquid_ml", "puffs", "pack_count", "price_per_ml", "price_per_100mg_nicotine")
    for row, values in zip(extracted(*rows)[0], wanted, strict=True):
        assert tuple(row[name] for name in names) == pytest.approx(values, abs=1e-4), (
            row["variant"] or row["description"]
        )


def test_nonsense_gives_no_impossible_value():
    draw = random.Random(3)

    def nonsense():
        return "".join(
            piece + draw.choice(["", " ", " ", " ", "\n"]) for piece in draw.choices(PIECES, k=draw.randint(1, 12))
        )

    rows = [{column: nonsense() for column in ("name", "variant", "brand", "description")} for _ in range(800)]
    for row in extracted(*rows)[0]:
        assert row["form"] in FORMS
        assert all(0 <= strength <= 100 for strength in row["nicotine_mg_ml_offered"] or [])
        assert all(row[name] is None or row[name] > 0 for name in ("liquid_ml", "volume_ml", "puffs", "pack_count"))


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "1,", "2 x ", "5mg ", "2ml + ", "(", "Ice ", "no ", "A: ", "\n", "600 puffs "]
)
def test_long_repeated_text_is_read(piece):
    text = piece * (8000 // len(piece))
    row = {"name": f"Disposable {text}", "variant": text, "description": text}
    assert extracted(row)[0][0]["form"] == "disposable"


def test_users_word_lists_replace_the_built_in_ones(tmp_path):
    (tmp_path / "nicotine").mkdir()
    (tmp_path / "nicotine/flavors.txt").write_text("[floral]\nrose")
    (tmp_path / "nicotine/sectors.txt").write_text('[Nicotine]\n"fjord (slim)"; mörk')
    rows, _ = extracted({"name": "Rose Mango E-Liquid"}, words=load_words(tmp_path))
    assert rows[0]["flavors"] == ["floral"]
    chosen = with_sectors(listings({"name": "Fjord-Slim"}, {"name": "MÖRK"}, {"name": "ZYN"}), {}, tmp_path)
    assert chosen["sector"].to_pylist() == ["nicotine", "nicotine", "cannabis"]


@pytest.mark.parametrize(
    ("price", "currency", "per_ml", "flags"),
    [(20, None, 2, []), (200, None, None, ["implausible_price"]), (60_000, "COP", 6000, [])],
)
def test_a_price_that_no_shop_could_ask_gives_no_unit_price(price, currency, per_ml, flags):
    (row,), _ = extracted({"name": "Harbor Peach E-Liquid 10ml", "price": price, "currency": currency})
    assert (row["price_per_ml"], row["flags"]) == (per_ml, flags)
