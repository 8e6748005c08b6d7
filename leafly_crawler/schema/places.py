"""States and provinces by name or code, and names as the site's URLs spell them."""

import re

from leafly_crawler.errors import InputError
from leafly_crawler.schema.accents import without_accents

_STATES = """
AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut, DE Delaware,
DC District of Columbia, FL Florida, GA Georgia, GU Guam, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota,
MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico,
NY New York, NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, PR Puerto Rico,
RI Rhode Island, SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
VI Virgin Islands, WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming
"""
STATE_NAMES = {entry[:2]: entry[3:] for entry in map(str.strip, _STATES.split(","))}
_PROVINCES = """
AB Alberta, BC British Columbia, MB Manitoba, NB New Brunswick, NL Newfoundland and Labrador, NS Nova Scotia,
NT Northwest Territories, NU Nunavut, ON Ontario, PE Prince Edward Island, QC Quebec, SK Saskatchewan, YT Yukon
"""


def slugify(name: str) -> str:
    """Española is espanola, and St. Mary's is st-marys: two spellings of one city have one slug."""
    plain = re.sub("['’]", "", without_accents(name))
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))


def _letters(name: str) -> str:
    return slugify(name).replace("-", "")


_CODES = {_letters(spelling): code for code, name in STATE_NAMES.items() for spelling in (code, name)}
_CODES["washingtondc"] = "DC"
_PROVINCE_CODES = {
    _letters(spelling): entry[:2]
    for entry in map(str.strip, _PROVINCES.split(","))
    for spelling in (entry[:2], entry[3:])
}


def state_code(name_or_code: str) -> str | None:
    return _CODES.get(_letters(name_or_code))


def province_code(name_or_code: str) -> str | None:
    return _PROVINCE_CODES.get(_letters(name_or_code))


def require_state(name_or_code: str) -> str:
    if code := state_code(name_or_code):
        return code
    raise InputError(f"{name_or_code!r} is not a US state. Give its name or its code, such as nevada or NV.")
