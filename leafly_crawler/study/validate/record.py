"""What a methods paragraph says of a run's validation."""

from leafly_crawler.storage.manifest import FieldScore, ValidationRecord

_CODERS = {1: "One coder", 2: "Two coders", 3: "Three coders"}


def validation_sentence(record: ValidationRecord) -> str:
    """For a methods paragraph."""
    coders, fields = len(record.coders), record.fields
    sample = (
        f"a random sample of {record.listings:,} of {record.population:,} listings, stratified by product form "
        f"(seed {', '.join(map(str, record.seeds))}), on sheets that did not show the rules' answers"
        if record.seeds
        else f"{record.listings:,} listings of the researchers' own choosing"
    )
    sentences = [f"{_CODERS.get(coders, f'A team of {coders}')} coded {sample}."]
    if kappas := {name: row.kappa for name, row in fields.items() if row.kappa is not None}:
        low, high = min(kappas.values()), max(kappas.values())
        span = (
            f"was {low:.2f}"
            if low == high
            else f"ran from {low:.2f} ({min(kappas, key=kappas.__getitem__)}) to {high:.2f}"
        )
        sentences.append(f"Of these, {record.listings_coded_twice:,} were coded more than once, and kappa {span}.")
    else:
        sentences.append("Agreement between coders was not measured.")
    if settled := record.settled:
        sentences.append(f"The researchers settled {settled:,} of the answers afterwards.")
    if tied := record.tied:
        sentences.append(f"The coders were tied on {tied:,} of the answers, and there each counted equally.")
    scores = [
        f"{name} {as_percent(row, 'precision')} and {as_percent(row, 'recall')}"
        for name, row in fields.items()
        if row.by_rules or row.by_coders
    ]
    sentences.append(
        f"The {'weighted' if record.seeds else 'unweighted'} precision and recall of the rules (version "
        f"{record.rules_version}, before any correction), with 95% intervals, were: {'; '.join(scores)}."
    )
    return " ".join(sentences + record.cautions)


def as_percent(score: FieldScore, name: str) -> str:
    """`name` is precision or recall."""
    if getattr(score, name) is None:
        return "undefined"
    value, low, high = (100 * getattr(score, key) for key in (name, f"{name}_low", f"{name}_high"))
    return f"{value:.1f}% ({low:.1f} to {high:.1f})"
