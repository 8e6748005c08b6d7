"""What the report says of nicotine products."""

from functools import partial

from mapreduce_jobs.sectors.common.wording import APPEAL_TO_CHILDREN, FLAVOR, STRENGTH, Phrases, Wording
from mapreduce_jobs.sectors.nicotine.columns import E_LIQUID, ORAL

_STRENGTH = ("nicotine_mg_ml_offered", "nicotine_mg_ml")
_PIECE = ("nicotine_mg_piece_offered", "nicotine_mg_piece")
_LIQUID = ("liquid_ml", "pack_count")

_flavored = partial(Phrases, columns=("flavors",), figure="Share of products with non-tobacco and cooling flavors")
_kind = partial(Phrases, figure="Share of products with each kind of nicotine", section=STRENGTH)
_offered = partial(
    Phrases,
    note="Only products that state a strength are counted.",
    columns=_STRENGTH,
    figure="Share of products offered in low and high strengths",
    section=STRENGTH,
)

WORDING = Wording(
    phrases={
        "nicotine_mg_ml": Phrases(
            "nicotine strength",
            "A strength of 5% is 50 mg/mL, and a nicotine-free liquid counts as 0.",
            _STRENGTH,
            is_headline=True,
            after_value="",
        ),
        "nicotine_mg_piece": Phrases(
            "nicotine per piece", "A piece is one pouch, gum or lozenge.", _PIECE, after_value="per piece"
        ),
        "nicotine_mg_package": Phrases(
            "nicotine per package",
            "This is all that the price buys.",
            (*_STRENGTH, *_PIECE, *_LIQUID, "nicotine_mg_package"),
        ),
        "liquid_ml": Phrases("liquid volume", "This is the liquid in one device, bottle or pod.", _LIQUID),
        "puffs": Phrases(
            "puff count",
            "This is the seller's claim for one device or pod, in its highest mode.",
            is_headline=True,
            shows_unit=False,
        ),
        "price_per_ml": Phrases("price per mL", columns=_LIQUID, is_headline=True, first_form=E_LIQUID),
        "price_per_100mg_nicotine": Phrases("price per 100 mg of nicotine", columns=(*_STRENGTH, *_PIECE, *_LIQUID)),
        "offered_nicotine_free": _offered("a nicotine-free option"),
        "offered_above_20_mg_ml": _offered("an option above 20 mg/mL"),
        "offered_50_mg_ml_or_more": _offered("an option of 50 mg/mL or more"),
        "nicotine_salt": _kind("nicotine salt", "A listing that does not say so counts as no.", ("nicotine_type",)),
        "is_synthetic": _kind("synthetic nicotine", "Synthetic includes what is called tobacco-free."),
        "flavors": FLAVOR,
        "non_tobacco_flavor": _flavored(
            "a flavor other than tobacco",
            "A product that names no flavor, or is unflavored, has none of these. Mint is not menthol.",
            is_headline=True,
        ),
        "non_tobacco_non_menthol_flavor": _flavored("a flavor other than tobacco or menthol"),
        "cooling_without_menthol": _flavored(
            "cooling but no menthol",
            "Cooling means that the listing says ice, frozen or the like. Ingredients are not known.",
            terms=("cooling", "menthol"),
        ),
        "youth_appeal": APPEAL_TO_CHILDREN,
    },
    names={
        E_LIQUID: "e-liquid",
        ORAL: "oral nicotine",
        "liquid_ml": "liquid in mL",
        "nicotine_mg_ml": "strength in mg/mL",
        "nicotine_mg_ml_offered": "strength in mg/mL",
        "nicotine_mg_piece": "milligrams of nicotine per piece",
        "nicotine_mg_piece_offered": "milligrams of nicotine per piece",
        "nicotine_mg_package": "milligrams of nicotine per package",
        "is_synthetic": "synthetic nicotine",
        "mg_per_g_assumed": "read as mg/g",
    },
    methods=(
        "Nicotine strengths stated in percent were converted at 10 mg/mL for each point, and each strength or size in "
        "which a product is offered was counted once."
    ),
)
