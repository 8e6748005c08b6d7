# moved
from mapreduce_jobs.sectors.common.findings import DERIVED as DERIVED
from mapreduce_jobs.sectors.common.findings import DESCRIPTION as DESCRIPTION
from mapreduce_jobs.sectors.common.findings import FIELD as FIELD
from mapreduce_jobs.sectors.common.findings import NAME as NAME
from mapreduce_jobs.sectors.common.findings import Derived as Derived
from mapreduce_jobs.sectors.common.findings import Evidence as Evidence
from mapreduce_jobs.sectors.common.findings import Findings as Found  # noqa: F401
from mapreduce_jobs.sectors.common.findings import Mention as Mention
from mapreduce_jobs.sectors.common.findings import as_text as as_text
from mapreduce_jobs.sectors.common.findings import near as near
