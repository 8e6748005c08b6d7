"""All that the grammar needs to know about one kind of product, and the words that mean the same whatever is sold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from mapreduce_jobs.grammar import alphabet as sym

_ONE_TO_SIXTEEN = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBER_WORDS = {
    **{word: float(value) for value, word in enumerate(_ONE_TO_SIXTEEN.split(), 1)},
    **{"twenty": 20.0, "thirty": 30.0, "forty": 40.0, "fifty": 50.0, "sixty": 60.0, "twin": 2.0, "dozen": 12.0},
    **{"eighteen": 18.0, "twenty-four": 24.0, "twenty four": 24.0, "twenty-five": 25.0, "twenty five": 25.0},
    **{"pair of": 2.0, "duo of": 2.0, "trio of": 3.0},
    **{"full ": 1.0, "full-": 1.0, "dual ": 2.0, "double ": 2.0, "triple ": 3.0},  # before "gram" or "pack"
}
FRACTION_WORDS = {
    **{"half": 0.5, "quarter": 0.25, "qtr": 0.25, "eighth": 0.125, "eigth": 0.125, "8th": 0.125},
    **{"half quarter": 0.125, "half-quarter": 0.125},
    **{"½": 0.5, "¼": 0.25, "¾": 0.75, "⅛": 0.125, "1 1/2": 1.5, "1½": 1.5},
}
ML_IN = {
    **dict.fromkeys("liter liters litre litres ltr".split(), 1000),
    **dict.fromkeys("cl centiliter centiliters centilitre centilitres".split(), 10),
}
LOST_SIGN = "\ufffd"
# After "two drinks", one of these shows that the number is not what the package holds.
VERBS = frozenset("make makes will would should can may might equal equals do does get gets keep keeps is".split())

# An underscore stands for a space.
_SPELLINGS = {
    sym.PERCENT_SIGN: "% percent per_cent",
    sym.G_UNIT: "g gr gm gms grm gram grams gramme grammes gramo gramos",
    sym.MG_UNIT: "mg mgs milligram milligrams miligram miligrams",
    sym.ML_UNIT: f"ml mls milliliter milliliters millilitre millilitres cc {' '.join(ML_IN)}",
    sym.OZ_UNIT: "oz ozs ounce ounces",
    sym.FLUID: "fl fluid",
    sym.COUNT_UNIT: "pk pks pck pak ct cnt count qty quantity",
    sym.PACK: "pack packs",
    sym.PACKAGE: "package packages pkg bag bags tin tins jar jars box container tube tub vial case carton paquete",
    sym.CONTAINER: "can cans bottle bottles",
    sym.PIECE: "piece pieces pc pcs peice peices pice pices unit units pieza piezas",
    sym.SERVING: "serving servings serv srv dose doses portion portions porción",
    sym.OTHER_LABEL: "off discount higher more stronger",
    sym.ADJECTIVE: """full pure premium organic natural approximately approx about roughly just only precisely exactly
        whopping mini small individual individually wrapped quality""",
    sym.UNCOUNTED: """minute minutes min mins hour hours day days night week month year years times flavors flavours
        varieties different customer person patient order visit lb lbs pound pounds kg kilo kilogram""",
    sym.EACH: "each ea every apiece both cada",
    sym.PER: "per por in_one",
    sym.IN: "in",
    sym.TOTAL: "total totaling totalling totals net overall altogether",
    sym.DIVIDED: "split divided scored spread across",
    sym.OF: "of de",
    sym.TIMES: "x × *",
    sym.ARTICLE: "a an",
    sym.SINGLE: "single",
    sym.TO: "to",
    sym.BETWEEN: "between",
    sym.AND: "and & + with w plus y",
    sym.HAS: "contains contain containing has have holds delivers delivering offers provides includes is are at = ≈",
    sym.OR: "or",
    sym.AT_MOST: "< ≤ under below upto up_to less_than",
    sym.AT_LEAST: "> ≥ over above least exceeding upwards more_than",
    sym.NO: "no zero non",
    sym.FREE: "free",
    sym.ADVICE: "take taking eat start begin consume try recommend recommended apply exceed",
    sym.HYPHEN: "-",
    sym.BREAK: "| ; • · ● _-_",
    sym.LOST_SIGN: LOST_SIGN,
    sym.SLASH: "/",
    sym.COMMA: ",",
    sym.COLON: ":",
    sym.OPEN: "( [ {",
    sym.CLOSE: ") ] }",
}


def run_together(word: str) -> str:
    return word.replace("-", "").replace(" ", "")


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Every word is in lower case. Every part may be left out."""

    labels: Mapping[str, str] = field(default_factory=dict)  # each spelling of a measured substance, and its name
    units: Mapping[str, str] = field(default_factory=dict)  # the same for units other than g, mg, ml, oz and %
    spellings: Mapping[str, str] = field(default_factory=dict)  # more words for each symbol, as in SPELLINGS
    tokens: str = "(?!)"  # a verbose regex, with no groups, for tokens that hold a space, a hyphen or a digit
    respell: Callable[[str], str] = run_together  # how such a token is spelt in `labels`

    totals: Mapping[str, str] = field(default_factory=dict)  # labels whose "total" percentage has a name of its own
    base: str = "base"  # the label of an amount of a BASE word
    extract: str = "extract"  # and of an EXTRACT word
    vague_extracts: tuple[str, ...] = ()  # EXTRACT words that mean something else after an unknown word: "olive oil"
    shares: tuple[str, ...] = ()  # ADJECTIVE words whose round percentage is a share and no strength
    always_counted: tuple[str, ...] = ()  # how the PIECE words start that any number before them counts
    not_ratios: tuple[str, ...] = ()  # tokens that only look like ratios

    ounce_g: float | None = None  # where goods are sold by weight: gives "eighth" and "10 x 0.35" their grams
    trade_units: Mapping[str, float] = field(default_factory=dict)  # the grams in a pound, or another such word
    name_words: tuple[str, ...] = ()  # units that are no size where they stand bare among the words of a name
    lists_options: bool = False  # in "3, 6 or 12mg" and "2/5%", every number has the unit

    @cached_property
    def symbols(self) -> dict[str, str]:
        listed = (*_SPELLINGS.items(), *self.spellings.items())
        return (
            {word.replace("_", " "): symbol for symbol, words in listed for word in words.split()}
            | dict.fromkeys(self.units, sym.OWN_UNIT)
            | dict.fromkeys(self.trade_units, sym.TRADE_UNIT)
            | dict.fromkeys(self.labels, sym.LABEL)
            | dict.fromkeys(NUMBER_WORDS, sym.SPELLED)
            | dict.fromkeys(FRACTION_WORDS, sym.FRACTION)
        )

    def label(self, word: str) -> str | None:
        """The substance that a token names, in any spelling."""
        return self.labels.get(word) or self.labels.get(self.respell(word))
