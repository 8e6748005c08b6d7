"""Flavors, claims and other classes of wording, and the largest brands."""

import numpy as np

from leafly_crawler.publish.report.charts.shapes import Mark, Rows
from leafly_crawler.publish.report.figures.estimates import interval_note, sentences, share_mark, share_row
from leafly_crawler.publish.report.intervals import Share, by_store, share_of
from leafly_crawler.publish.report.numbers import counted, share, span
from leafly_crawler.publish.report.parts import Behind, Figure, Headline, Row
from leafly_crawler.publish.report.sample import Sample
from leafly_crawler.publish.report.wording import label, plain, words_for
from mapreduce_jobs.stats.groups import Groups, Integers, is_given

ALL, ANY = "all", "any"
CLASSES_DRAWN, BRANDS_DRAWN = 14, 12


def prevalence(sample: Sample, kind: str, classes_by_form: bool, caveat: str) -> Figure | None:
    words, is_counted = words_for(kind), sample.of_forms(sample.sector.measures.prevalence[kind])
    every = np.flatnonzero(is_counted)
    if not len(every):
        return None
    has_text = bool(sample.is_described[every].any())
    is_base = sample.is_described if has_text else is_counted
    base = "products with a description" if has_text else "products"

    def among(n: int) -> str:
        return counted(n, "product") + " with a description" * has_text

    having = {term: at[is_counted[at]] for term, at in sample.having(kind).items()}
    having = {term: at for term, at in having.items() if len(at) or term == ANY}
    found: dict[tuple[str, str], tuple[Share, Row]] = {}
    for code, form in [(-1, ALL), *enumerate(sample.forms)]:
        if not len(own := every if form == ALL else every[sample.form[every] == code]):
            continue
        eligible = own[is_base[own]]
        products, totals = len(_products(sample, own)), by_store(_products(sample, eligible))
        for term, at in having.items() if form == ALL or classes_by_form else [(ANY, having[ANY])]:
            at = at if form == ALL else at[sample.form[at] == code]
            hits = at[is_base[at]]
            part = share_of(by_store(_products(sample, hits)), totals)
            is_extra = form != ALL and term != ANY
            behind = _behind(sample, kind, term, form, hits, None if is_extra else eligible)
            behind.summary = f"{part.hits:,} of {among(part.n)}."
            names = {"Class": label(term) if len(having) > 1 else "", "Form": label(form)}
            row = share_row(names, part, ("With it", base.capitalize()), behind, form)
            others = {
                "Share of all products": len(_products(sample, at)) / products if has_text else None,
                "Share of stores": sample.stores_in(hits) / part.stores if part.stores else None,
            }
            row.cells |= {heading: "" if value is None else share(value) for heading, value in others.items()}
            row.numbers = {**(row.numbers or {}), **others, "All products": products}
            row.on_request = is_extra
            found[form, term] = part, row

    overall, first = found[ALL, ANY]
    order = sorted(found, key=lambda key: (key[0] != ALL, key[1] != ANY, key[1] != ANY and -found[ALL, key[1]][0].hits))
    classes = [term for form, term in order if form == ALL and term != ANY and found[form, term][0].hits]

    def mark(name: str, key: tuple[str, str]) -> Mark:
        return share_mark(name, found[key][0], found[key][1].behind, with_n=key[1] == ANY)

    panels = {
        "By class, all forms": [mark(label(term), (ALL, term)) for term in classes[:CLASSES_DRAWN]],
        "Any class, by form" if classes else "": [mark(label(k[0]), k) for k in order if k[1] == ANY and found[k][0].n],
    }
    parts = [part for part, _ in found.values()]
    interval = span(overall.low, overall.high, share)
    detail = "; ".join(filter(None, [interval and f"95% interval {interval}", f"of {among(overall.n)}"]))
    is_headline = words.is_headline and (has_text or overall.hits)
    return Figure(
        f"Share of products with {words.name}",
        sentences(
            words.note,
            _denominator(sample, every, having[ANY], overall.n, len(_products(sample, every))),
            caveat,
            "“Any” includes products that are said to be unflavored." * ("unflavored" in having),
            f"The chart draws the {CLASSES_DRAWN} commonest classes." if len(classes) > CLASSES_DRAWN else "",
            interval_note(parts),
        ),
        among(overall.n),
        [found[key][1] for key in order] if len(having[ANY]) else [first],
        Rows({t: m for t, m in panels.items() if m}, f"Share of {base} (%)", shares_scale=True)
        if overall.hits
        else None,
        Headline(share(overall.value), f"have {words.name}", detail, first.behind) if is_headline else None,
    )


def _products(sample: Sample, at: Integers) -> Integers:
    """The store of each product that these listings belong to."""
    is_among = np.zeros(len(sample.store_of_product), np.bool_)
    is_among[sample.product[at]] = True
    return sample.store_of_product[is_among]


def _behind(sample: Sample, kind: str, term: str, form: str, hits: Integers, eligible: Integers | None) -> Behind:
    words = words_for(kind)
    heading = f"With {words.name}" if term == ANY else f"In the class “{plain(term)}”"
    if eligible is None:
        groups = [sample.pick.drawn(heading, hits, fewer=True)]
    else:
        groups = sample.pick.for_share(heading, hits, eligible[~np.isin(eligible, hits, kind="table")])
    return Behind(f"{heading}: {plain(form)}", "", groups, words.columns, words.terms if term == ANY else (term,))


def _denominator(sample: Sample, every: Integers, hits: Integers, described: int, products: int) -> str:
    if not sample.is_described[every].any():
        return "No listing has a description, so only names were read and the shares are lower bounds."
    texts = Groups(sample.rows, ["description"])
    uses, uses_with = (
        np.bincount(texts.ids[at[sample.is_described[at]]], minlength=texts.size) for at in (every, hits)
    )
    distinct = int(np.count_nonzero(uses))
    return (
        f"Shares are among the products that have a description, which {described:,} of {products:,} do. "
        "The share of stores is of those that list such a product. Stores repeat texts: of "
        f"{counted(distinct, 'distinct description')}, {share(((uses > 0) & (uses == uses_with)).sum() / distinct)} "
        "count in every listing that uses them."
    )


def top_brands(sample: Sample) -> Figure | None:
    brands = sample.brands
    products = np.where(is_given(brands.table()["brand"]), brands.distinct("product"), 0)
    if not products.any():
        return None
    names, rows, marks = brands.table()["brand"].to_pylist(), [], []
    totals = by_store(_products(sample, np.flatnonzero(products[brands.ids])))
    for brand in sorted(np.flatnonzero(products), key=lambda brand: (-products[brand], names[brand]))[:BRANDS_DRAWN]:
        at, name, n = np.flatnonzero(brands.ids == brand), names[brand], int(products[brand])
        behind = Behind(f"Brand: {name}", f"{counted(n, 'product')}.", [sample.pick.drawn("Its listings", at)])
        part = share_of(by_store(_products(sample, at)), totals)
        rows.append(share_row({"Brand": name}, part, ("Products", "Products with a brand"), behind, None))
        rows[-1].cells["Stores"] = f"{stores:,}" if (stores := sample.stores_in(at)) else ""
        rows[-1].numbers = {**(rows[-1].numbers or {}), "Stores": stores}
        marks.append(share_mark(name, part, behind, with_n=False))
    return Figure(
        "The most widely listed brands",
        "A product counts once at each store. This measures presence on menus, and not sales. "
        f"These are the first {len(rows):,} of {counted(int(np.count_nonzero(products)), 'brand')}.",
        f"{counted(totals.sum(), 'product')} with a brand",
        rows,
        Rows({"": marks}, "Share of products with a brand (%)"),
    )
