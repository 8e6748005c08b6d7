"""The share of products with each class of one kind, such as each flavor, for all forms and for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from leafly_crawler.publish.report.figures.estimates import share_row
from leafly_crawler.publish.report.intervals import Share, by_store, share_of
from leafly_crawler.publish.report.measures import words_for
from leafly_crawler.publish.report.numbers import counted, share
from leafly_crawler.publish.report.parts import Behind, Row
from leafly_crawler.publish.report.sample import Sample
from leafly_crawler.publish.report.wording import label, plain
from mapreduce_jobs.stats.groups import Integers

ALL, ANY = "all", "any"


class Found(NamedTuple):
    form: str
    term: str
    share: Share
    behind: Behind
    products: int  # with a description or without
    others: dict[str, float | None]  # the same share of other wholes


class Shares:
    """They are among the products that have a description, or among all where none has one."""

    def __init__(self, sample: Sample, kind: str, classes_by_form: bool) -> None:
        self.sample, self.words = sample, words_for(kind)
        is_counted = sample.counts_for(kind)
        self.counted = np.flatnonzero(is_counted)
        self.has_text = bool(sample.is_described[self.counted].any())
        self._is_base = sample.is_described if self.has_text else is_counted
        having = {term: at[is_counted[at]] for term, at in sample.having(kind).items()}
        self.having = {term: at for term, at in having.items() if len(at) or term == ANY}
        found = list(self._each_form(classes_by_form))
        hits = {each.term: each.share.hits for each in found if each.form == ALL}
        self.found = sorted(found, key=lambda each: (each.form != ALL, each.term != ANY, -hits[each.term], each.term))

    @property
    def overall(self) -> Found:
        return self.found[0]

    @property
    def base(self) -> str:
        return "products" + " with a description" * self.has_text

    def among(self, n: int) -> str:
        return counted(n, "product") + " with a description" * self.has_text

    def row(self, found: Found, names: dict[str, str]) -> Row:
        headings = "With it", self.base.capitalize()
        row = share_row(names | {"Form": label(found.form)}, found.share, headings, found.behind, found.form)
        row.cells |= {heading: "" if value is None else share(value) for heading, value in found.others.items()}
        row.numbers = {**(row.numbers or {}), **found.others, "All products": found.products}
        row.on_request = found.form != ALL and found.term != ANY
        return row

    def _each_form(self, classes_by_form: bool) -> Iterator[Found]:
        sample = self.sample
        for code, form in [(-1, ALL), *enumerate(sample.forms)]:
            if not len(own := self.counted if form == ALL else self.counted[sample.form[self.counted] == code]):
                continue
            eligible = own[self._is_base[own]]
            products, totals = len(sample.products_at(own)), by_store(sample.products_at(eligible))
            for term, at in self.having.items() if form == ALL or classes_by_form else [(ANY, self.having[ANY])]:
                at = at if form == ALL else at[sample.form[at] == code]
                hits = at[self._is_base[at]]
                part = share_of(by_store(sample.products_at(hits)), totals)
                others = {
                    "Share of all products": len(sample.products_at(at)) / products if self.has_text else None,
                    "Share of stores": sample.stores_in(hits) / part.stores if part.stores else None,
                }
                yield Found(form, term, part, self._behind(form, term, part, hits, eligible), products, others)

    def _behind(self, form: str, term: str, part: Share, hits: Integers, eligible: Integers) -> Behind:
        pick, words = self.sample.pick, self.words
        heading = f"With {words.name}" if term == ANY else f"In the class “{plain(term)}”"
        if form != ALL and term != ANY:
            groups = [pick.drawn(heading, hits, fewer=True)]
        else:
            groups = pick.for_share(heading, hits, eligible[~np.isin(eligible, hits, kind="table")])
        summary, terms = f"{part.hits:,} of {self.among(part.n)}.", words.terms if term == ANY else (term,)
        return Behind(f"{heading}: {plain(form)}", summary, groups, words.columns, terms)
