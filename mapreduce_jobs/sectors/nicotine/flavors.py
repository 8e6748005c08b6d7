"""Flavor classes and youth appeal, from the flavor's name and from the text about that flavor."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.sectors.common.findings import Findings, Mention
from mapreduce_jobs.sectors.common.words import Term, Words, is_denied, is_free_of
from mapreduce_jobs.sectors.nicotine.columns import E_LIQUID, ORAL, TOBACCO
from mapreduce_jobs.sectors.nicotine.listing import Description, NicotineListing, Passage, is_run_of_items, kept

_OPENING_SENTENCES = 3  # of those that name a taste; later ones are often about the maker's other flavors
_DENIAL_REACH = 25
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
    brand = listing.brand.text if len(listing.brand.text) > 3 else ""
    found.values |= {"flavors": [], "youth_appeal": []}
    is_colour = "kit" in listing.name.lower and _COLOURS.fullmatch(listing.option.text)
    option = () if is_colour else _named(listing.option, "", form, words)
    name = _named(listing.name, brand, form, words)
    # Beside an option that names the flavor, the name is the line's: "Frost Bar". A liquid's line is a taste, though.
    if any(mention.kind != "cooling" for mention in option) and (form != E_LIQUID or "," in listing.name.text):
        name = tuple(mention for mention in name if mention.text.lower() in listing.option.lower)
    for mention in option + name:
        found.add_term("flavors", mention, "flavor_name")
    about = list(_about_this_flavor(listing, bool(option), name)) if not listing.is_blurb else []
    for passage, is_name in about:
        for mention in _described(passage, brand, form, is_name, bool(option or name)):
            found.add_term("flavors", mention, "flavor_described")
    for passage, is_name in [(listing.option, True), (listing.name, True), *about]:
        for term in passage.listed("youth_appeal"):
            if is_name or not term.doubtful:
                found.add_term("youth_appeal", Mention(term.kind, term.text, passage.origin), "youth_term")


@kept
def _described(passage: Passage, brand: str, form: str, is_name: bool, is_named: bool) -> Iterator[Mention]:
    for term in _outside(brand, passage, "flavors"):
        if (is_name or _counts_in_prose(term, passage, is_named)) and _gives_taste(term, passage, form):
            yield Mention(term.kind, term.text, passage.origin)


@kept
def _named(passage: Passage, brand: str, form: str, words: Words) -> list[Mention]:
    terms = [term for term in _outside(brand, passage, "flavors") if _gives_taste(term, passage, form)]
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


def _outside(brand: str, passage: Passage, name: str) -> Sequence[Term]:
    """A passage's terms, less those that are part of the brand's name."""
    terms = passage.listed(name)
    if not terms or not brand or brand.lower() not in passage.lower:
        return terms
    spans = [match.span() for match in re.finditer(re.escape(brand), passage.text, re.IGNORECASE)]
    return [term for term in terms if not any(start <= term.start and term.end <= end for start, end in spans)]


def _gives_taste(term: Term, passage: Passage, form: str) -> bool:
    is_gum = form == ORAL and term.text.lower() in ("gum", "gums")
    is_the_product = is_gum or (form == TOBACCO and term.kind == "tobacco")
    is_absent = passage.text[term.end + 1 : term.end + 5].lower() == "free" and is_free_of(passage.text, term)
    if is_the_product or is_absent:
        return False
    return not any(is_denied(passage.text, cue, term, _DENIAL_REACH) for cue in passage.listed("cues", "denial"))


def _counts_in_prose(term: Term, passage: Passage, is_named: bool) -> bool:
    if term.doubtful or any(cue.start < term.start for cue in passage.listed("cues", "range")):
        return False
    if term.kind == "unflavored":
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
