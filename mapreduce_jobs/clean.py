"""Repair text, normalise categories, units and prices, and set aside duplicates and unusable rows.

python -m mapreduce_jobs.clean -r local INPUT --tables FOLDER
"""

from mapreduce_jobs.runtime.table_job import TableJob


class Clean(TableJob):
    LAST_STAGE = "clean"


if __name__ == "__main__":
    Clean.run()
