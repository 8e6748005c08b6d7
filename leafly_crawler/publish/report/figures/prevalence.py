"""Flavors, claims and other things that a product has or lacks. Related ones share a figure."""

import numpy as np

from leafly_crawler.publish.report.charts.shapes import Mark, Rows
from leafly_crawler.publish.report.figures.estimates import interval_note, sentences, share_mark
from leafly_crawler.publish.report.figures.shares import ALL, ANY, Shares
from leafly_crawler.publish.report.measures import words_for
from leafly_crawler.publish.report.numbers import count, counted, share, span
from leafly_crawler.publish.report.parts import Figure, Headline
from leafly_crawler.publish.report.sample import Sample
from leafly_crawler.publish.report.wording import capital, label
from mapreduce_jobs.stats.groups import Groups

CLASSES_DRAWN = 14


def prevalence(sample: Sample, classes_by_form: bool, caveat: str) -> dict[str, Figure]:
    """By title."""
    groups: dict[str, list[Shares]] = {}
    for kind in sample.sector.measures.prevalence:
        if (shares := Shares(sample, kind, classes_by_form)).found:
            title = words_for(kind).figure or f"Share of products with {shares.words.name}"
            groups.setdefault(title, []).append(shares)
    return {title: _figure(title, kinds, caveat) for title, kinds in groups.items()}


def _figure(title: str, kinds: list[Shares], caveat: str) -> Figure:
    first, rows = kinds[0], []
    panels: dict[str, list[Mark]] = {}
    for kind in kinds:
        has_classes, name = len(kind.having) > 1, capital(kind.words.name) * (len(kinds) > 1)
        for each in kind.found if len(kind.having[ANY]) else kind.found[:1]:
            rows.append(kind.row(each, {"Class": label(each.term)} if has_classes else {"With": name} if name else {}))
        classes = [each for each in kind.found if each.form == ALL and each.term != ANY and each.share.hits]
        panels["By class, all forms"] = [
            share_mark(label(each.term), each.share, each.behind, with_n=False) for each in classes[:CLASSES_DRAWN]
        ]
        forms = [each for each in kind.found if each.term == ANY and each.share.n]
        panels["Any class, by form" if has_classes else name] = [
            share_mark(label(e.form), e.share, e.behind) for e in forms
        ]
    least, most = (pick(kind.overall.share.n for kind in kinds) for pick in (min, max))
    return Figure(
        title,
        sentences(
            *dict.fromkeys(kind.words.note for kind in kinds),
            "“Any” includes products that are said to be unflavored." * ("unflavored" in first.having),
            _denominator(first)
            if len(kinds) == 1 or not first.has_text
            else "Shares are among the products that have a description.",
            caveat,
            f"The chart draws the {CLASSES_DRAWN} commonest classes." * (len(first.having) > CLASSES_DRAWN + 1),
            interval_note([each.share for kind in kinds for each in kind.found]),
        ),
        f"{count(least)} to " * (least < most) + first.among(most),
        rows,
        Rows({name: marks for name, marks in panels.items() if marks}, f"Share of {first.base} (%)", shares_scale=True)
        if any(kind.overall.share.hits for kind in kinds)
        else None,
        _headline(first) if first.words.is_headline and (first.has_text or first.overall.share.hits) else None,
    )


def _headline(kind: Shares) -> Headline:
    overall = kind.overall.share
    interval = span(overall.low, overall.high, share)
    detail = "; ".join(filter(None, [interval and f"95% interval {interval}", f"of {kind.among(overall.n)}"]))
    return Headline(share(overall.value), f"have {kind.words.name}", detail, kind.overall.behind)


def _denominator(kind: Shares) -> str:
    if not kind.has_text:
        return "No listing has a description, so only names and fields were read, and the shares may be too low."
    texts, is_described = Groups(kind.sample.rows, ["description"]), kind.sample.is_described
    uses, with_it = (
        np.bincount(texts.ids[at[is_described[at]]], minlength=texts.size) for at in (kind.counted, kind.having[ANY])
    )
    distinct = int(np.count_nonzero(uses))
    return (
        f"Shares are among the products that have a description: {kind.overall.share.n:,} of "
        f"{kind.overall.products:,}. Stores copy their texts; the share among "
        f"{counted(distinct, 'distinct description')} is {share(((uses > 0) & (uses == with_it)).sum() / distinct)}."
    )
