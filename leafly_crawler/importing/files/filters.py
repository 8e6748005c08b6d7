"""Whether a request asked for less than the whole menu. Any parameter that is not known to be harmless does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from leafly_crawler.sources.pages import Unreadable, load_json

# Names are compared in lower case, without their punctuation.
_HARMLESS = re.compile(
    r"(?:current|source)?page(?:size|number|num|no|index)?|(?:hits|items|prods|products)?perpage|pagination"
    r"|limit|offset|skip|take|first|after|cursor|from|size"  # paging
    r"|(?:isdefault)?sort\w*|order(?:by)?|direction"
    r"|(?:store|dispensary|retailer|venue|business|listing|location)(?:id|slug)?|wmid|latlng"
    r"|(?:pricing|sale|menu)type|currency|locale|lang|language"  # a market's menu is a menu
    r"|operationname|extensions|fields|include(?:enterprisespecials|cannabinoids|terpenes)|usecache"
    r"|removeproductsbelowoptionthresholds|(?:bypass|ignore)\w*thresholds|platform(?:os|type)?|restroute|action"
    r"|\w*(?:token|nonce|apikey|sessid|session|sessionid|deviceid|traceid)|key|sid|auth|signature|email"
    r"|utm\w*|\w*clid|xalgolia\w*|callback|timestamp|t|v|version|"
)
_HARMLESS_WITH_VALUE = re.compile(r"status=active|type=variation|include=[a-z_.,]+|filters=store_id ?[:=] ?\d+|\w*=all")
_SHOWN = re.compile(r"(?:sub)?(?:categor(?:y|ies)|types?|kind)=[\w -]{1,20}", re.I)
_IN_PATH = re.compile(r"/(categor(?:y|ies)|collections|brands?|tags?|specials|deals)/(?!all\b)[^/]|/(search)\b", re.I)
_GRAPHQL = re.compile(r"\s*(?:query\b|fragment\b|\{\s*\w)")
_WRITTEN_ARGUMENT = re.compile(r'(?<![$\w])(\w+)\s*:\s*(\[[^\[\]{}$]*\]|"[^"]*"|[\w.-]+)')


def selection_in(url: str, *sent: Any) -> str | None:
    """The filters in an address and in what was sent with it. Only a category shows its value, as it is no secret."""
    path, _, query = url.partition("#")[0].partition("?")
    found = {f"{part[1] or part[2]}=…" for part in _IN_PATH.finditer(path)}
    for name, value in _parameters([*parse_qsl(query), *(("", each) for each in sent)]):
        if value and not _HARMLESS_WITH_VALUE.fullmatch(f"{_folded(name)}={value.lower()}"):
            name = re.sub(r"\Afilters?\[|\[|\]", "", name)
            shown = f"{name}=…" if re.fullmatch(r"[A-Za-z_.-]{1,30}", name) else "a parameter"
            found.add(f"{name}={value}" if _SHOWN.fullmatch(f"{name}={value}") else shown)
    return ", ".join(sorted(found)[:10]) or None


def _parameters(pending: list[tuple[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each value under its own name, through JSON, forms and GraphQL, however they lie within one another."""
    while pending:
        name, value = pending.pop()
        if name and (_HARMLESS.fullmatch(_folded(name)) or _HARMLESS.fullmatch(_folded(name.partition("[")[0]))):
            continue
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            with suppress(Unreadable):
                value = load_json(value.encode(errors="replace"))
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((name, each) for each in value)
        elif isinstance(value, str) and name in ("", "query") and "{" in value and _GRAPHQL.match(value):
            pending += ((key, text.strip('"')) for key, text in _WRITTEN_ARGUMENT.findall(value))
        elif isinstance(value, str) and name in ("", "params") and "=" in value:
            pending += parse_qsl(value)
        elif value is not None and value is not False and value != "null":
            yield name, str(value)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
