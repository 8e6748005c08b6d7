"""What `--areas` adds to a run's tables."""

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import COUNT, TEXT, Column, Table
from mapreduce_jobs.steps.summaries.tables import BY_CITY

# These two are added to dispensaries, where they are null for a store that lies in no area.
AREA_COLUMNS = (
    Column(
        "area_id",
        TEXT,
        "The area's id in the --areas file, as text; the GEOID for the Census Bureau's files.",
        shared=sharing.AS_IS,
    ),
    Column("area_name", TEXT, "The area's name in that file.", shared=sharing.AS_IS),
)

AREAS = Table(
    "areas",
    "One row an area of the --areas file, whether or not the run has a store in it.",
    (
        *AREA_COLUMNS,
        Column("stores", COUNT, "The run's stores in the area. 0 does not show that it has none."),
        Column("stores_with_listings", COUNT, "Those of which the run holds listings."),
        Column("listings", COUNT, "Their listings."),
    ),
    ("area_id",),
)

_IN_PLACE_OF = dict(zip(("state", "city"), AREA_COLUMNS, strict=True))

BY_AREA = Table(
    "summary_by_area",
    "As summary_by_form, for each area of the --areas file that has listings.",
    tuple(_IN_PLACE_OF.get(column.name, column) for column in BY_CITY.columns),
    tuple(_IN_PLACE_OF[name].name if name in _IN_PLACE_OF else name for name in BY_CITY.key),
)

AREA_TABLES = (AREAS, BY_AREA)
