"""Leafly's pages for a few tiny stores, with every known fault."""

from collections import Counter
from random import Random
from typing import Any
from urllib.parse import urlsplit

import orjson

from benchmarks.simulated.truth import Store, invent_stores
from leafly_crawler.storage.archive import NO_ANSWER, Answer

URL = "https://site.invalid"
PAGE = 3  # entries
# A wrong answer that looks right can be found out only if it passes. The directory, and each store, has so many
# spells of them at most, each of one answer or of up to so many seconds.
SPELLS, LONGEST_SPELL = 2, 30

_FAILURES = (
    *("500", "503", "dropped", "cut", "error page", "loop", "home page"),
    *("403", "429", "retry-after", "long retry-after", "challenge"),
)
_WRONG_ANSWERS = {
    "directory": ("404", "empty", "no slug", "repeat"),
    "store": ("404", "to directory", "to another store", "no menu"),
    "menu": ("404", "empty", "to directory", "to another store", "another's items"),
}


class Site:
    def __init__(self, rng: Random) -> None:
        self._rng, self.stores = rng, invent_stores(rng)
        self.is_own_list = rng.random() < 0.2
        self.has_stamps, self._has_city_counts = rng.random() < 0.5, rng.random() < 0.5
        self._paid = [rng.choice(self.stores)] if rng.random() < 0.4 else []
        self._total_counts_paid = rng.random() < 0.5
        self._chance = {kind: rng.choice((0, 0.05, 0.3)) for kind in ("failure", "wrong answer", "stock", "closing")}
        self._failures = rng.sample(_FAILURES, 3)
        self.is_down = rng.random() < 0.05
        self._broken_menu = rng.choice(self.stores) if rng.random() < 0.3 else None  # from its second page on
        self._spells: Counter[str] = Counter()
        self._spell: dict[str, tuple[str, float]] = {}
        self.good_answers = 0

    def mend(self) -> None:
        """Lasting failures end. A store whose menu was failing may have closed meanwhile."""
        if self._broken_menu and self._broken_menu.id != 1 and self._chance["closing"]:
            self._broken_menu.is_gone = True
        self.is_down, self._broken_menu = False, None

    def heal(self) -> None:
        self.mend()
        self._chance, self._spell = dict.fromkeys(self._chance, 0), {}

    def answer(self, url: str, now: float) -> Answer:
        parts = urlsplit(url)
        path, number = parts.path.split("/")[1:], int(parts.query.removeprefix("page=") or 1)
        store = next((store for store in self.stores if store.slug in path), None)
        if path == ["robots.txt"]:
            return Answer(url, 503 if self._happens("failure") else 200, b"User-agent: *\nAllow: /")
        kind = "directory" if store is None else "menu" if "menu" in path else "store"
        if self.is_down or (kind == "menu" and store is self._broken_menu and number > 1):
            return Answer(url, 500, b"")
        if self._happens("failure"):
            return _failure(url, self._rng.choice(self._failures))
        wrong = self._wrong_answer(kind, store.slug if store else "", now)
        other = self._rng.choice([other for other in self.stores if other is not store])
        if wrong == "404" or (store and store.is_gone and store.id % 2):
            return Answer(url, 404, b"")
        if wrong == "to directory" or (store and store.is_gone):
            return _redirect(url, "/dispensaries/nevada")
        if store and wrong == "to another store":
            return _redirect(url, url.replace(store.slug, other.slug))
        self.good_answers += 1
        if store is None:
            return _page(url, self._directory(number, wrong))
        props = self._store(other if wrong == "another's items" else store, number, wrong)
        if kind == "menu" and self._happens("stock"):
            store.change_stock(self._rng)
        return _page(url, props)

    def _happens(self, kind: str) -> bool:
        return self._rng.random() < self._chance[kind]

    def _wrong_answer(self, kind: str, subject: str, now: float) -> str | None:
        wrong, until = self._spell.get(subject, ("", 0.0))
        if now >= until:
            if self._spells[subject] >= SPELLS or not self._happens("wrong answer"):
                return None
            self._spells[subject] += 1
            wrong = self._rng.choice(_WRONG_ANSWERS[kind])
            self._spell[subject] = wrong, now + self._rng.choice((0, LONGEST_SPELL))
        contradicts_nothing = wrong == "no menu" and self.is_own_list
        return wrong if wrong in _WRONG_ANSWERS[kind] and not contradicts_nothing else None

    def _directory(self, number: int, wrong: str | None) -> dict[str, Any]:
        if wrong == "empty":
            return {"storeLocatorResults": {"data": {"organicStores": []}, "metadata": {"totalCount": 0}}}
        organic = list(map(_entry, self.stores[(number - 1) * PAGE : number * PAGE]))
        if organic and wrong == "no slug":
            del organic[-1]["slug"]
        if len(organic) > 1 and wrong == "repeat":
            organic[-1] = organic[0]
        data = {"organicStores": organic, "sponsoredStores": list(map(_entry, self._paid * (number == 1)))}
        total = len(self.stores) + len(self._paid) * self._total_counts_paid
        cities = [{"city": "Elko", "state": "NV", "count": sum(store.state == "NV" for store in self.stores)}]
        results = {"data": data, "metadata": {"totalCount": total}}
        return {"storeLocatorResults": results, "cities": cities * self._has_city_counts}

    def _store(self, store: Store, number: int, wrong: str | None) -> dict[str, Any]:
        items, entry = [] if wrong == "empty" else store.items, _entry(store)
        entry["hasMenuItems"] &= wrong != "no menu"
        if self.has_stamps:
            entry["lastMenuUpdate"] = f"change {store.changes}"
        shown = [
            {"menuItemId": item, "id": item, "name": "An item", "price": 10, "dispensaryId": store.id}
            for item in items[(number - 1) * PAGE : number * PAGE]
        ]
        return {"dispensary": entry, "menuData": {"menuItems": shown, "totalItems": len(items)}}


def _entry(store: Store) -> dict[str, Any]:
    place = {"state": store.state, "city": "Elko"}
    return {"id": store.id, "slug": store.slug, "name": "A store", "hasMenuItems": store.claims_menu} | place


def _page(url: str, props: dict[str, Any]) -> Answer:
    return Answer(url, 200, b'<script id="__NEXT_DATA__">%s</script>' % orjson.dumps({"props": {"pageProps": props}}))


def _redirect(url: str, target: str) -> Answer:
    return Answer(url, 302, b"", {"location": target})


def _failure(url: str, kind: str) -> Answer:
    if kind.isdigit():
        return Answer(url, int(kind), b"")
    return {
        "dropped": Answer(url, NO_ANSWER, b"the connection was dropped"),
        "cut": Answer(url, 200, b'<script id="__NEXT_DATA__">{"props":'),
        "error page": Answer(url, 200, b"<html>Something went wrong.</html>"),
        "loop": _redirect(url, url),
        "home page": _redirect(url, "/"),
        "retry-after": Answer(url, 429, b"", {"retry-after": "20"}),
        "long retry-after": Answer(url, 503, b"", {"retry-after": "3600"}),
        "challenge": Answer(url, 200, b"<title>Just a moment...</title>"),
    }[kind]
