"""Small runs, and commands run in this process."""

import pyarrow.parquet as pq
from typer.testing import CliRunner

from leafly_crawler.cli.app import build_app
from leafly_crawler.storage.run import Run


def call(*arguments):
    """What the command prints. A refusal is raised."""
    arguments = list(map(str, arguments))
    result = CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def processed(folder, table, *options):
    (folder / "menus.csv").write_text(table, "utf-8")
    call("process", folder / "menus.csv", "--out", folder / "run", *options)
    return Run(folder / "run")


def rows_of(run, name):
    return pq.read_table(run.table(name)).to_pylist()
