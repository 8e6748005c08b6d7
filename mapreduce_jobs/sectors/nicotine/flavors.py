"""Flavor classes and youth appeal, from the flavor's name and from the text about that flavor."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.sectors.common.findings import FIELD, NAME, Findings, Mention
from mapreduce_jobs.sectors.common.words import Term, Words, is_denied, is_free_of
from mapreduce_jobs.sectors.nicotine.columns import E_LIQUID, ORAL, TOBACCO
from mapreduce_jobs.sectors.nicotine.listing import (
    Description,
    NicotineListing,
    Passage,
    is_run_of_items,
    kept,
    read_name,
)

_OPENING_SENTENCES = 3  # of those that name a taste; later ones are often about the maker's other flavors
_DENIAL_REACH = 25
_SHORTEST_BRAND = 4  # letters
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")  # "nicotinePouches"
_UNFLAVORED = "unflavored"
_TITLE_BEFORE = re.compile(r"\b(?:mr|mrs|dr)\.? $", re.IGNORECASE)
_TITLE_AFTER = re.compile(r" (?:monster|king|queen|prince|house|factory|labs?|(?:vape )?co)\b", re.IGNORECASE)
_APART, _SEVERAL = re.compile(r" [-–—|] |[:(\[]"), re.compile(r",| or ")
_NUMBERED = re.compile(r"no\.? ?\d", re.IGNORECASE)  # "No. 5 Mint" denies nothing
_OPTIONS = re.compile(r"flavou?rs|options|range")
_ENTRY = re.compile(r"([^:–—]{2,60}?)(?::| ?[–—]| -) ")  # "Blue Razz: sweet and tart"
_TASTE_LABEL = re.compile(r"flavou?r|taste|profile|notes|description", re.IGNORECASE)
_TASTE = re.compile(r"flavou?r|tast|notes?\b|blend|hint|undertone|rich|smoky|robust|earthy|cured|bold", re.IGNORECASE)
_NO_FLAVOR = re.compile(
    r"\d ?(?:m[gl]|p|c|x)|^\d|\b(?:single|default|pack|box|can|zero|nicotine|salt|freebase|strong|of)"
)
_WORD, _LONG_WORD = re.compile(r"\w+"), re.compile(r"[A-Za-z]{7,20}")
_COLOURS = re.compile(r"(?i)(?:(?:black|navy|blue|orange|red|green|pink|purple|silver|gold|white|gr[ae]y)\W*)+")


def put_flavors(listing: NicotineListing, form: str, words: Words, found: Findings) -> None:
    brand = listing.brand.text
    found.values |= {"flavors": [], "youth_appeal": []}
    is_colour = "kit" in listing.name.lower and _COLOURS.fullmatch(listing.option.text)
    option = () if is_colour else _named(listing.option, "", form, words)
    name = _named(listing.name, brand, form, words)
    stated = stated_passage(listing, "flavor", words)
    is_of_all_options = len(_options(stated)) > 1 and any(one in _options(stated) for one in _options(listing.option))
    # One word is often the shop's family of flavors, as "Mint" is for a menthol pouch.
    is_family = " " not in stated.text and any(mention.kind != "cooling" for mention in name)
    fact = () if option or is_of_all_options or is_family else _named(stated, "", form, words)
    # Beside an option that names the flavor, the name is the line's: "Frost Bar". A liquid's line is a taste, though.
    if any(mention.kind != "cooling" for mention in option) and (form != E_LIQUID or "," in listing.name.text):
        name = tuple(mention for mention in name if mention.text.lower() in listing.option.lower)
    for mention in fact:
        found.add_term("flavors", mention, "flavor_stated")
    for mention in option + name:
        if mention in option or mention.kind != _UNFLAVORED or not (option or fact):
            found.add_term("flavors", mention, "flavor_name")
    about = [] if listing.is_blurb else list(_about_this_flavor(listing, bool(option), name))
    for passage, is_name in () if fact else about:
        for mention in _described(passage, brand, form, is_name, bool(option or name)):
            found.add_term("flavors", mention, "flavor_described")
    for passage, is_name in [(listing.option, True), (listing.name, True), (stated, True), *about]:
        for term in passage.listed("youth_appeal"):
            if is_name or not term.doubtful:
                found.add_term("youth_appeal", Mention(term.kind, term.text, passage.origin), "youth_term")


@kept
def _described(passage: Passage, brand: str, form: str, is_name: bool, is_named: bool) -> Iterator[Mention]:
    for term in _tastes(brand, passage):
        if (is_name or _counts_in_prose(term, passage, is_named)) and _gives_taste(term, passage, form):
            yield Mention(term.kind, term.text, passage.origin)


@kept
def _named(passage: Passage, brand: str, form: str, words: Words) -> list[Mention]:
    terms = [term for term in _tastes(brand, passage) if _gives_taste(term, passage, form)]
    if passage.origin == NAME:
        terms = _outside_range(terms, passage, form)
    mentions = [Mention(term.kind, term.text, passage.origin) for term in terms]
    for word in _LONG_WORD.finditer(passage.text):
        if word[0].lower() not in brand.lower() and not any(t.start <= word.start() < t.end for t in passage.terms):
            mentions += [Mention(kind, word[0], passage.origin) for kind in _coined(word[0].lower(), words)]
    return mentions


@lru_cache(maxsize=1 << 14)
def _coined(word: str, words: Words) -> list[str]:
    """The classes of an unlisted word that ends in a listed one ("mangoberry"), or is one with a slip of the keys."""
    endings = [word[at:] for at in range(2, len(word) - 4)]
    slips = [word[:at] + word[at + 1 :] for at in range(1, len(word) - 1) if word[at] == word[at - 1]]
    slips += [word[: at + 1] + word[at:] for at in range(1, len(word))]
    slips += [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)]
    terms = words.find(" | ".join(endings + slips))
    return [term.kind for term in terms if term.list == "flavors" and not term.doubtful][:1]


def _tastes(brand: str, passage: Passage) -> Sequence[Term]:
    return [term for term in outside_brand(brand, passage, "flavors") if not _is_titled(term, passage)]


def _is_titled(term: Term, passage: Passage) -> bool:
    """Whether it is worded as a maker or a range is: "Mr Berry", "Berry King". Alone, that is the flavor."""
    if passage.origin == FIELD or passage.text.count(" ") < 2:
        return False
    return bool(
        _TITLE_AFTER.match(passage.text, term.end)
        or _TITLE_BEFORE.search(passage.text, max(term.start - 5, 0), term.start)
    )


def _outside_range(terms: list[Term], name: Passage, form: str) -> list[Term]:
    """In "Harbor Arctic Salts - Cherry" the flavor stands apart, and the words before the noun are the range's."""
    sure = [term for term in terms if not term.doubtful and term.kind not in ("cooling", _UNFLAVORED)]
    if not sure:
        return terms
    if not _SEVERAL.search(name.text):
        terms = [term for term in terms if term.kind != _UNFLAVORED]
    nouns = [noun for noun in name.listed("forms") if _APART.search(name.text, noun.end, sure[0].start)]
    start = nouns[-1].start if nouns else 0
    return [term for term in terms if term.start >= start or (form == E_LIQUID and not term.doubtful)]


def outside_brand(brand: str, passage: Passage, name: str) -> Sequence[Term]:
    """A passage's terms, less those that are part of the brand's name."""
    terms = passage.listed(name)
    if not terms or len(brand) < _SHORTEST_BRAND:
        return terms
    spans = [match.span() for match in _spellings(brand).finditer(passage.text)]
    return [term for term in terms if not any(start <= term.start and term.end <= end for start, end in spans)]


@lru_cache(maxsize=1 << 12)
def _spellings(brand: str) -> re.Pattern[str]:
    return re.compile(r"\W{0,3}".join(_WORD.findall(brand)), re.IGNORECASE)


def stated_passage(listing: NicotineListing, meaning: str, words: Words) -> Passage:
    """The value of the first fact with this meaning, which is empty if there is none."""
    for fact in listing.facts:
        if fact.meaning == meaning:
            return read_name(_HUMP.sub(" ", fact.value), FIELD, words)
    return read_name("", FIELD, words)


def _gives_taste(term: Term, passage: Passage, form: str) -> bool:
    is_gum = form == ORAL and term.text.lower() in ("gum", "gums")
    is_the_product = is_gum or (form == TOBACCO and term.kind == "tobacco")
    is_absent = passage.text[term.end + 1 : term.end + 5].lower() == "free" and is_free_of(passage.text, term)
    if is_the_product or is_absent:
        return False
    denials = [cue for cue in passage.listed("cues", "denial") if not _NUMBERED.match(passage.text, cue.start)]
    return not any(is_denied(passage.text, cue, term, _DENIAL_REACH) for cue in denials)


def _counts_in_prose(term: Term, passage: Passage, is_named: bool) -> bool:
    if term.doubtful or any(cue.start < term.start for cue in passage.listed("cues", "range")):
        return False
    if term.kind == _UNFLAVORED:
        return not is_named
    return term.kind != "tobacco" or bool(_TASTE.search(passage.text, max(term.start - 30, 0), term.end + 30))


class _Entry(NamedTuple):
    """A passage of a description, as it bears on taste."""

    passage: Passage
    label: str  # that it starts with
    is_option: bool  # it names flavors on offer
    is_prose: bool  # it is no heading, and no list of or note on other flavors
    is_labelled: bool  # as telling the taste
    tastes: set[str]


def _about_this_flavor(
    listing: NicotineListing, has_option: bool, name: Sequence[Mention]
) -> Iterator[tuple[Passage, bool]]:
    """The passages that say how this row tastes, and whether each is a flavor's name."""
    options = _options(listing.option)
    entries = listing.description.once(_entries)
    title = f" {_plain(listing.name.text)} " if name else ""
    for entry in entries:
        if entry.label and (entry.label in options or f" {entry.label} " in title):
            yield entry.passage, False
    if not name and (has_option or any(not _NO_FLAVOR.search(one) and not _COLOURS.fullmatch(one) for one in options)):
        return  # the rest is about the whole line
    named = {mention.text.lower() for mention in name}
    read = 0
    for passage, _, is_option, is_prose, is_labelled, tastes in entries:
        if is_option and not name:
            yield passage, True
        elif is_prose:
            if read < _OPENING_SENTENCES or is_labelled or not named.isdisjoint(tastes):
                yield passage, False
            if tastes:
                read += 1


@kept
def _options(option: Passage) -> set[str]:
    return {_plain(part) for part in re.split(r"[|,]", option.text)} - {""}


def _entries(description: Description) -> list[_Entry]:
    """A line that is repeated counts once, and one with no listed term has nothing to give."""
    distinct = {(passage.text, passage.heading): passage for passage in description.passages if passage.terms}
    return list(map(_entry, distinct.values()))


@lru_cache(maxsize=1 << 14)
def _entry(passage: Passage) -> _Entry:
    match, terms = _ENTRY.match(passage.text), passage.listed("flavors")
    label = _plain(match[1]) if match and match[1].count(" ") < 6 else ""
    is_list = is_run_of_items(passage.text) or passage.text.count(" ") < 7
    is_option = bool(_OPTIONS.search(passage.heading) or (is_list and _OPTIONS.search(label)))
    is_of_others = (label and terms and terms[0].start < len(label)) or (is_list and len(terms) > 6)
    is_prose = not (is_option or is_of_others or passage.heading == "heading")
    is_labelled = bool(_TASTE_LABEL.search(label or passage.heading))
    return _Entry(passage, label, is_option, is_prose, is_labelled, {term.text.lower() for term in terms})


def _plain(text: str) -> str:
    return " ".join(_WORD.findall(text.lower().partition("(")[0]))
