"""What the summaries say of nicotine products."""

import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.sectors.common.measures import Measures
from mapreduce_jobs.sectors.nicotine.columns import CONSUMED, LIQUIDS, ORAL, PUFFED
from mapreduce_jobs.stats.describing import Measure
from mapreduce_jobs.stats.groups import has_term


def _values(products: pa.Table) -> dict[str, pa.ChunkedArray]:
    flavors = products["flavors"]
    return {
        # Some shops give each strength a row and others list them in one. These count the same for both.
        "nicotine_mg_ml": products["nicotine_mg_ml_offered"],
        "nicotine_mg_piece": products["nicotine_mg_piece_offered"],
        "non_tobacco_flavor": has_term(flavors, ".*", but=["tobacco", "unflavored"]),
        "cooling_without_menthol": pc.and_not(has_term(flavors, "cooling"), has_term(flavors, "menthol")),
    }


MEASURES = Measures(
    strengths=(
        Measure("nicotine_mg_ml", "mg/mL", LIQUIDS, is_choice=True),
        Measure("nicotine_mg_piece", "mg", (ORAL,), is_choice=True),
        Measure("liquid_ml", "mL", LIQUIDS, is_choice=True),
        Measure("puffs", "puffs", PUFFED, is_choice=True),
    ),
    unit_prices=(
        Measure("price_per_ml", "currency/mL", LIQUIDS),
        Measure("price_per_100mg_nicotine", "currency/100 mg", (*LIQUIDS, ORAL)),
    ),
    prevalence={
        "flavors": CONSUMED,
        "non_tobacco_flavor": CONSUMED,
        "cooling_without_menthol": CONSUMED,
        "is_synthetic": (*LIQUIDS, ORAL),
        "youth_appeal": CONSUMED,
    },
    values=_values,
)
