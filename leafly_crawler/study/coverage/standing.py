"""What a list's words say of a licence: whether it is in force, and whether it is a store's. None is for doubt."""

import re

from leafly_crawler.schema.places import slugify

_ENDED = re.compile(
    r"\b(in ?active|not|non|no|expired|surrender\w*|revoked|cancell?ed|suspended|closed|terminated|denied|withdrawn"
    r"|void\w*|lapsed|retired|relinquished|rejected|abandoned|out of business)\b"
)
_IN_FORCE = re.compile(r"\b(active|current|valid|open|operating|operational|good standing|about to expire)\b")
_GRANTED = re.compile(r"(licen[cs]e )?(approved|issued|licen[cs]ed|granted|renewed|effective)")
_APPLIED_FOR = re.compile(r"\b(pending|appli\w+|submitted|(in|under) review)\b")
_YES_NO = dict.fromkeys("yes y true 1".split(), True) | dict.fromkeys("no n false 0".split(), False)

_STORE = re.compile(r"\b(retail\w*|dispens\w+|stores?|storefront|shop|provisioning|pharmacy|outlet|dealer)\b")
_NO_DOOR = re.compile(r"\b(non ?store ?front|non ?retail|delivery only)\b")
_OTHER_TRADE = re.compile(
    r"\b(cultivat|grow|produc(er|tion)|process|manufactur|lab(s|oratory|oratories)?\b|testing|distribut|transport"
    r"|wholesal|nursery|event|research|courier|consumption|lounge|hospitality|broker|waste|infuser|import)"
)
_TERMS = re.compile(
    r"\b(medic\w+|med|adult|use|rec|recreational|both|hybrid|dual|and|only|annual|provisional|temporary|cannabis"
    r"|marijuana|licen[cs]e)\b"
)


def plain(value: str) -> str:
    return slugify(value[:200]).replace("-", " ")


def is_active(value: str, column: set[str], header: str) -> bool | None:
    """`column` holds all the values: beside Active, Approved is some other stage."""
    text = plain(value)
    if text in _YES_NO:
        return _YES_NO[text] if re.fullmatch(r"(is|currently|licen[cs]e)? ?(active|open)", plain(header)) else None
    ended, in_force = _ENDED.search(text), _IN_FORCE.search(text)
    if ended and in_force:
        return False if re.fullmatch(r"(not|non|in) \w+", text) else None
    if in_force:
        return True if "renew" in text or not _APPLIED_FOR.search(text) else None
    if "renew" in text and (ended or _APPLIED_FOR.search(text)):  # some states let a store trade meanwhile
        return None
    if ended or _APPLIED_FOR.search(text):
        return False
    if _GRANTED.fullmatch(text) and not any(_IN_FORCE.match(plain(other)) for other in column):
        return True
    return None


def is_store(value: str) -> bool | None:
    if _NO_DOOR.search(plain(value)):
        return False
    trades = [_is_store_trade(plain(part)) for part in re.split(r"[,;/&+|]| and ", value)]
    return True if True in trades else False if False in trades else None


def names_no_trade(value: str) -> bool:
    """Such as Medical or Annual, which a column headed Type may hold."""
    return not _TERMS.sub("", plain(value)).strip()


def _is_store_trade(text: str) -> bool | None:
    if _OTHER_TRADE.search(text):  # Retail Marijuana Cultivation grows for the retail market
        return None if re.search(r"\b(retailer|dispensary|store)\b", text) else False
    if "delivery" in text:
        return None if _STORE.search(text) else False
    return True if _STORE.search(text) else None
