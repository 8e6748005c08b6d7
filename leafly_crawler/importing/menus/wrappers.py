"""What a user's script wrote around a reply, as in {"store": "North", "scraped_at": …, "response": …}."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from leafly_crawler.importing.files.filters import selection_in
from leafly_crawler.importing.menus.places import region_code
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.source import Menu
from leafly_crawler.sources.values import Json, as_id, child, or_null, text
from leafly_crawler.storage.delimited import header_key

_STORE = "(?:store|dispensary|shop|retailer)"
_KEYS = {
    "time": re.compile("(?:fetched|scraped|collected|captured|retrieved|downloaded)(?:at|on)|timestamp|scrapedate"),
    "name": re.compile(f"{_STORE}(?:name)?"),
    "id": re.compile(f"{_STORE}(?:id|slug)"),
    **{fact: re.compile(f"{_STORE}?{fact}") for fact in ("address", "city", "state", "zip", "currency")},
}
_ANY_KEY = re.compile("|".join(f"(?P<{fact}>{key.pattern})" for fact, key in _KEYS.items()))
_SENT = ("params", "variables", "payload", "query")  # Next.js repeats a page's query under the last of these
_MOST_KEYS = 60  # an object with more is a collection, and no wrapper


class Wrapper:
    def __init__(self, menu: Menu) -> None:
        self._facts: dict[str | None, str] = {}
        self.selection = next(filter(None, map(_selection, menu.wrapping.objects)), None)
        for each in reversed(menu.wrapping.objects):
            for key, value in each.items() if len(each) <= _MOST_KEYS else ():
                if isinstance(value, dict) and re.fullmatch(_STORE, key.lower()):
                    for inner in value.keys() & _KEYS.keys():
                        self._take(key + inner, value[inner])
                else:
                    self._take(key, value)

    def _take(self, key: str, value: object) -> None:
        text = str(value) if type(value) is float and value > 10**9 else as_id(value)
        if text and len(text) <= 200 and (known := _ANY_KEY.fullmatch(header_key(key))):
            self._facts[known.lastgroup] = text

    @property
    def time(self) -> datetime | None:
        text = self._facts.get("time", "")
        if re.fullmatch(r"1[0-9]{9}(?:[0-9]{3}|\.[0-9]+)?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(text)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        return None

    @property
    def store_id(self) -> str | None:
        return self._facts.get("id") or self._facts.get("name")

    @property
    def currency(self) -> str | None:
        code = self._facts.get("currency", "").upper()
        return code if re.fullmatch("[A-Z]{3}", code) else None

    def store(self, store_id: str) -> Dispensary | None:
        """A `state` that is no state or province may be that of the request."""
        name, address, city, postcode = map(self._facts.get, ("name", "address", "city", "zip"))
        state = region_code(self._facts.get("state", ""))
        store = Dispensary(store_id, name=name or "", address=address, city=city, state=state, zip=postcode)
        return store if name or state else None


def _selection(wrapper: Json) -> str | None:
    """The filters of a request that was saved beside its reply."""
    url = or_null(text, wrapper, "request_url") or or_null(text, wrapper, "url") or ""
    sent = [child(wrapper, key) | {"slug": None} for key in _SENT if child(wrapper, key)]  # the slug is the store's
    return selection_in(url, *sent, {key: or_null(text, wrapper, key) for key in ("category", "search")})


def own_keys(menus: list[Menu]) -> list[str]:
    """For each menu of one reply, the keys that tell it from the others, as a path: {"north": …, "south": …}."""
    paths = [menu.wrapping.keys if menu.total is not None or len(menu.items) > 1 else () for menu in menus]
    shared = set.intersection(*map(set, filter(None, paths))) if any(paths) else set()
    return ["".join(f"/{key}" for key in path if key not in shared) for path in paths]
