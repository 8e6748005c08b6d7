"""The cannabis fields that coders fill, with the definitions that their sheets give."""

from mapreduce_jobs.sectors.cannabis.columns import DOSED, FEATURE_COLUMNS, INHALED
from mapreduce_jobs.sectors.cannabis.following import DOUBTS, follow
from mapreduce_jobs.sectors.cannabis.prices import UNIT_PRICES, is_mispriced
from mapreduce_jobs.sectors.common.coding import Coding, Field

_FORMS = {
    "flower": "Dried buds of any size, shake, ground flower and moon rocks.",
    "preroll": "Joints and blunts, infused or not.",
    "vape": "Filled cartridges, pods and disposable pens.",
    "concentrate": "Extracts such as wax, rosin, hash and kief, and syringes of RSO or distillate.",
    "edible": "Solid food, including gummies, mints, troches, honey and fats for cooking.",
    "beverage": "Anything to drink or to make a drink with: shots, syrups, powders and tea too.",
    "tincture": "Oils, drops and sprays for the mouth.",
    "capsule": "Capsules, and tablets that are swallowed.",
    "topical": "Products for the skin or the bath, patches and suppositories.",
    "plant": "Seeds and clones.",
    "accessory": "Goods with no cannabis in them, such as pipes, papers, batteries and clothing.",
    "other": "An advertisement, a bundle that mixes forms, or a listing whose form cannot be told.",
}
_FORM_SPELLINGS = {
    "bud": "flower",
    "joint": "preroll",
    "cart": "vape",
    "cartridge": "vape",
    "vaporizer": "vape",
    "extract": "concentrate",
    "gummy": "edible",
    "drink": "beverage",
    "seed": "plant",
    "clone": "plant",
    "gear": "accessory",
}
_CLAIMS = {
    "pain": "Also aches, soreness, arthritis, headaches and migraines.",
    "sleep": "Insomnia, or a product offered as an aid to sleep, as in 'Sleep Drops'.",
    "anxiety": "",
    "stress": "",
    "depression": "",
    "inflammation": "",
    "nausea": "",
    "appetite": "A lack of appetite.",
    "spasms": "Also cramps.",
    "seizures": "",
    "cancer": "",
    "ptsd": "",
}
_FLAVORS = {
    "fruit": "Any fruit, including citrus, berries, grape and coconut.",
    "sweet": "The word sweet, or candy, vanilla, cream, caramel, chocolate, honey or baking.",
    "mint": "",
    "spice": "The word spicy, or pepper, cinnamon, ginger or chili.",
    "floral": "",
    "earthy": "Earth, pine, wood, herbs or musk.",
    "fuel": "Diesel, gas, skunk, cheese or a chemical smell.",
    "roasted": "Coffee or nuts.",
}

_FIELDS = (
    Field("form", "What the product is. Trust the name over a wrong or vague category.", _FORMS, _FORM_SPELLINGS),
    Field("is_infused", "Yes if the listing says that concentrate, kief or hash was added. Otherwise no."),
    Field(
        "net_g",
        "The weight of the cannabis in the whole package, with any added concentrate. Use stated grams first; "
        "otherwise an ounce is 28 and an eighth is 3.5. A vape or concentrate that says only '500mg' weighs 0.5. "
        "Do not turn millilitres into grams. In '5pk .5g' the weight is of each joint, as no joint is under 0.3 g; "
        "in '5pk 2.5g' it is of them all.",
        spellings={"eighth": "3.5", "quarter": "7", "half ounce": "14", "ounce": "28"},
    ),
    Field(
        "pack_count",
        "How many pieces the package holds, as stated or as the figures imply: 50 mg at 5 mg each is 10. "
        "For one bar or one drink, give the servings if the listing tells them.",
    ),
    Field(
        "thc_pct",
        "The single THC percentage of this product. Leave out ranges, 'up to' figures, what a strain usually "
        "tests at, indica and sativa shares, discounts and total cannabinoids.",
    ),
    Field(
        "thc_mg_package",
        "THC in the whole package. Milligrams with no cannabinoid named are THC, except in a product that is sold "
        "as CBD, as hemp, for pets or with a ratio. Delta-8 and other isomers do not count.",
    ),
    Field("thc_mg_piece", "THC in one piece or serving: as stated, or else the package divided by the count."),
    Field(
        "cbd_mg_package",
        "CBD in the whole package: as stated, or as follows from a ratio and an amount that both name their "
        "cannabinoids.",
    ),
    Field(
        "claims",
        "Each condition that the listing says the product, or its strain, helps with or is used for. A mere effect "
        "(relaxing, sleepy, hungry) is not a claim. Neither is a warning, a promise of no side effect, a legal "
        "notice, the word 'night', or 'relief' with no condition named.",
        _CLAIMS,
        {"insomnia": "sleep", "cramps": "spasms"},
    ),
    Field(
        "flavors",
        "Each class of taste or smell that the listing gives the product. Flavor words in the name count for "
        "edibles, beverages, tinctures and capsules, though 'gummy' and 'candy' do not. For inhaled products the "
        "name is a cultivar's, and counts only if it says 'flavored'. Ignore lists of ingredients, added herbs, and "
        "remarks on where else a terpene is found.",
        _FLAVORS,
        {"fruity": "fruit", "citrus": "fruit", "minty": "mint", "spicy": "spice", "earth": "earthy", "gas": "fuel"},
    ),
)

_MEASURED = (*INHALED, *DOSED)
_NAMES = [column.name for column in FEATURE_COLUMNS]

CODING = Coding(
    _FIELDS,
    applies={name: INHALED for name in _NAMES if "_pct" in name or name in ("net_g", "thc_basis")}
    | {name: DOSED for name in _NAMES if "_mg_" in name}
    | dict.fromkeys(("volume_ml", "pack_count", "minor_cannabinoids", "ratio", "ratio_order"), _MEASURED)
    | dict.fromkeys(("claims", "claims_origin", "strain_claims", "youth_appeal"), (*_MEASURED, "plant"))
    | {
        "is_infused": ("flower", "preroll"),
        "thc_cbd_class": _MEASURED,
        "flavors": tuple(form for form in _MEASURED if form != "topical"),
    },
    follow=follow,
    unit_prices=UNIT_PRICES,
    is_mispriced=is_mispriced,
    doubts=DOUBTS,
)
