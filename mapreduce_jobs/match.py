"""Give the same product the same product_id in every store.

python -m mapreduce_jobs.match -r local INPUT --tables FOLDER
"""

from mapreduce_jobs.runtime.table_job import TableJob


class Match(TableJob):
    LAST_STAGE = "match"


if __name__ == "__main__":
    Match.run()
