"""The grammar's symbols. Each is one character, so that a text is a short string and a rule is a regular expression.

Rules never spell the characters: they use these names, through patterns.py.
"""

# Numbers
NUMBER = "n"  # 10, 0.5, 1,000
SPELLED = "N"  # ten, dozen
FRACTION = "f"  # 1/8, half
RATIO = "r"  # 20:1
THOUSAND = "H"  # the K of 15K
PRICE = "$"  # $5

# Units
PERCENT_SIGN = "%"
G_UNIT = "G"
MG_UNIT = "M"
ML_UNIT = "V"
OZ_UNIT = "Z"
FLUID = "F"
COUNT_UNIT = "c"  # pk, ct
OWN_UNIT = "E"  # a unit that only the lexicon knows
TRADE_UNIT = "W"  # pound: a weight whose grams the lexicon gives

# What a product comes in
PACK = "k"
PACKAGE = "K"  # bag, tin
CONTAINER = "U"  # can, bottle: the package, or one piece of a multipack
PIECE = "P"
SERVING = "S"

# What an amount is of
LABEL = "L"  # a substance that the sector measures
OTHER_LABEL = "X"  # one that it does not, such as caffeine
BASE = "A"  # the material that a product is made of
EXTRACT = "B"  # a concentrated material, which may be added to the base

# Small words
ADJECTIVE = "d"  # may stand between an amount and its label
ADVICE = "j"  # take, try
AND = "&"
ARTICLE = "a"
AT_LEAST = ">"
AT_MOST = "<"
BETWEEN = "b"
DIVIDED = "Y"
EACH = "e"
FREE = "z"
HAS = "v"
IN = "i"
NO = "0"
OF = "o"
OR = "?"
PER = "q"
SINGLE = "O"
TIMES = "x"
TO = "t"
TOTAL = "T"
UNCOUNTED = "h"  # minutes, flavors: a number of these is no count of pieces
WORD = "w"  # any other

# Punctuation
BREAK = "|"  # also a semicolon, a bullet, or a dash between spaces
CLOSE = ")"
COLON = ":"
COMMA = ","
HYPHEN = "-"
LOST_SIGN = "!"  # where an address's slug may have lost a point or a slash
OPEN = "("
SLASH = "/"

# Quantities. quantities.py puts one in the place of a number and its unit.
GRAMS = "g"
MG = "m"
PERCENT = "p"
ML = "l"
OZ = "u"
FL_OZ = "y"
COUNT = "C"
SIZE_WORD = "s"  # eighth, gram or ounce with no number, and any weight in a TRADE_UNIT
OWN_AMOUNT = "Q"  # in an OWN_UNIT, or in thousands with no unit
