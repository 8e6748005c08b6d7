"""Extract form, size, potency, claims, flavors and unit prices, with the evidence for each.

python -m mapreduce_jobs.features -r local INPUT --tables FOLDER
"""

from mapreduce_jobs.runtime.table_job import TableJob


class Features(TableJob):
    LAST_STAGE = "lend"


if __name__ == "__main__":
    Features.run()
