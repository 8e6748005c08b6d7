"""Summarise potency, prices and marketing by form, city, store and brand.

python -m mapreduce_jobs.aggregate -r local INPUT --tables FOLDER
"""

from mapreduce_jobs.runtime.table_job import TableJob


class Aggregate(TableJob):
    LAST_STAGE = "summarise"


if __name__ == "__main__":
    Aggregate.run()
