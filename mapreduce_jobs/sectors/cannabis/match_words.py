"""The words of a cannabis product's name that do not name its cultivar or flavor."""

from functools import cache

from mapreduce_jobs.sectors.cannabis.columns import INHALED

SAME_MEANING = {
    "preroll": "pre ?[-–]? ?roll(?:s|ed)?",
    "disposable": "all[ -]?in[ -]?one|single[ -]use|ready[ -]to[ -]use",
    "prepack": "pre ?-? ?pack(?:ed|aged|s)?",
    "ground": "pre ?-? ?ground|ready[ -]to[ -]roll",
    "rec": "adult[ -]use|(?:rec|med|medical) only",
    "promo": r"(?:tax(?:es)? (?:incl(?:uded)?|free)|out the door|otd|on sale|staff picks?|limited edition)",
    "liquid_diamonds": "(?:liquid|melted) diamonds?",
    "spectrum": "full[ -]spec(?:trum)?",
    "fast": "fast[ -]acting",
    "shelf": "top[ -]shelf",
    "sungrown": "sun[ -]grown",
    "gummy": "(?:fruit|soft) chews?",
    "softgel": "soft[ -]gels?",
    "moonrock": "moon ?rocks?",
}
TYPE_LETTERS = {"i": "indica", "s": "sativa", "h": "hybrid"}
BRAND_EXTRAS = """cannabis farm farms extract extracts extractions edible edibles concentrates gummies gardens genetics
    organics rx vape vapes products wellness confections provisions ny ca""".split()
TELLING = """smalls shake ground moonrock mini baby little lil big mega xl max double extra strength sour
    sleep night day sugar free light lite reserve hybrid indica sativa cbd hhc thcp delta diamond sauce hash
    og kush haze cake cookies cream ice dream diesel gelato runtz punch pie mints lemon lime cherry berry blueberry
    strawberry raspberry grape orange mango banana apple peach pineapple watermelon lemonade blue purple white black
    pink red green golden super dark milk chocolate""".split()
DOUBTFUL = "infused blunt rso select".split()

# What a word tells of. A word with no role is part of the product's own name. A MARK cannot be left out either.
NOTHING, TYPE, KIND, DEVICE, STYLE, CANNABINOID, CHOCOLATE, MARK = range(8)

# In each list, "a=b" reads a as b, and "a=b+c" as both.
_ANY_FORM = {
    NOTHING: """cannabis marijuana thc thca tac dominant dom leaning strain x n l rec med medical recreational mmj new
        sale special promo oz ounce eighth 1/8 1/4 1/2 half quarter gram grams g ml ct count pc pcs piece pieces pk""",
    TYPE: "indica sativa hybrid ind=indica sat=sativa hyb=hybrid",
    STYLE: "premium classic original signature craft organic natural spectrum enhanced vegan",
}
_GROWN = "indoor outdoor greenhouse sungrown shelf exotic"
_EXTRACTS = "live resin rosin cured solventless distillate llr=live+resin lr=live+resin"
_TEXTURES = """badder batter=badder budder=badder shatter crumble sugar wax sauce diamond diamonds=diamond jam hash kief
    liquid_diamonds=diamond rso syringe applicator=syringe dart=syringe"""
_INFUSIONS = f"{_EXTRACTS} diamond diamonds=diamond liquid_diamonds=diamond hash kief"
_DOSED = {
    NOTHING: "edible edibles infused solid pack single per serving servings dose flavor flavored",
    CANNABINOID: "cbd cbn cbg cbc thcv",
    STYLE: f"fast quick=fast nano {_EXTRACTS} hash",
}
_BY_FORM: dict[str, dict[int, str]] = {
    "flower": {
        NOTHING: "flower flowers bud buds prepack jar bag pouch tin whole packaged bulk infused",
        STYLE: _GROWN,
        KIND: _INFUSIONS,
        MARK: "smalls small=smalls popcorn=smalls littles=smalls",
    },
    "preroll": {
        NOTHING: "preroll joint joints flower single tin infused mini minis",
        STYLE: _GROWN,
        KIND: _INFUSIONS,
        MARK: "pack blunt blunts=blunt",
    },
    "vape": {
        NOTHING: "vape vapes vaporizer pen oil thread device pack mini",
        DEVICE: """cartridge cartridges=cartridge cart=cartridge carts=cartridge 510=cartridge pod pods=pod
            disposable disposables=disposable dispo=disposable aio=disposable rtu=disposable""",
        KIND: f"{_EXTRACTS} liquid_diamonds=diamond",
    },
    "concentrate": {NOTHING: "concentrate concentrates extract oil jar", KIND: f"{_EXTRACTS} {_TEXTURES}"},
    "edible": {
        KIND: """gummy gummies=gummy gummi=gummy gummis=gummy chew=gummy chews=gummy taffy=gummy bar bars=bar
            candy candies=candy hard troche troches=troche lozenge=troche lozenges=troche
            lollipop lollipops=lollipop sucker=lollipop suckers=lollipop""",
        CHOCOLATE: "chocolate chocolates=chocolate choc=chocolate milk dark white",
        NOTHING: "tin bag",
    },
    "beverage": {NOTHING: "beverage beverages drink drinks can cans bottle fl", KIND: "seltzer soda sparkling water"},
    "tincture": {NOTHING: "tincture tinctures drops oil bottle fl"},
    "capsule": {NOTHING: "capsule capsules caps softgel softgels", KIND: "tablet tablets=tablet"},
    "topical": {NOTHING: "topical topicals transdermal", KIND: "cream lotion salve balm gel spray stick patch"},
}
TEXTURES = frozenset(word.rpartition("=")[2] for word in _TEXTURES.split())


@cache
def roles(form: str) -> dict[str, tuple[int, tuple[str, ...]]]:
    """Each listed word's role in the name of this form, and what it is read as."""
    tables = [_ANY_FORM, {} if form in INHALED else _DOSED, _BY_FORM[form]]
    entries = ((role, entry) for table in tables for role, words in table.items() for entry in words.split())
    return {entry.partition("=")[0]: (role, tuple(entry.rpartition("=")[2].split("+"))) for role, entry in entries}
