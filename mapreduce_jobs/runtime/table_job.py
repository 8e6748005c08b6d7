"""A job over listings that can also be started from the command line, the ordinary mrjob way."""

from mapreduce_jobs.runtime.engine.job import StagedJob


class TableJob(StagedJob):
    def run_job(self) -> None:
        from mapreduce_jobs.runtime.standalone import run_standalone  # which no task needs

        run_standalone(self)
