"""However a command is stopped, it ends without a traceback."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from tests.crawler.storage.formats.released import released_run
from tests.support import LEAFLY, leafly


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_start_up(stop):
    script = f"""
import signal, sys
sys.addaudithook(lambda event, about: event == "import" and about[0] == "typer" and signal.raise_signal({int(stop)}))
from leafly_crawler.cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_processing(tmp_path, stop):
    (tmp_path / "menu.csv").write_text("name,price\n" + "".join(f"Haze {n} 3.5g,30\n" for n in range(6000)))
    command = [*LEAFLY, "process", "menu.csv", "--out", "run"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("Processing"))
        running.send_signal(stop)
        assert ("Traceback" in running.stderr.read(), running.wait()) == (False, 130)
    assert not (tmp_path / "run/tables").exists()


def test_work_goes_on_when_nothing_reads_its_output(tmp_path):
    (tmp_path / "menu.csv").write_text("title,price\nHaze 3.5g,30\n")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*LEAFLY, "process", "menu.csv", "--out", "run"], cwd=tmp_path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0 and (tmp_path / "run/tables/products.parquet").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["subset", "imported", "--out", "sub", "--where", "brand = 'Caf\udce9'"],
        ["process", "menu.csv", "--out", "run", "--set", "city=Espa\udcf1ola"],
        ["process", "menu.csv", "--out", "caf\udce9"],
        ["explain", "Cr\udce8me 1g"],
    ],
    ids=["where", "set", "out", "explain"],
)
def test_an_argument_that_is_not_utf8(tmp_path, arguments):
    released_run("imported", tmp_path)
    (tmp_path / "menu.csv").write_text("name\nHaze\n")
    assert "is not UTF-8 text" in leafly(*arguments, cwd=tmp_path, expect=2).stderr


@pytest.mark.parametrize(
    "arguments",
    [["validate", "--out", "sheets"], ["export", "--format", "xlsx"], ["export", "--format", "dta"]],
    ids=" ".join,
)
@pytest.mark.slow
def test_a_disk_that_takes_no_more(tmp_path, arguments):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    run = released_run("crawled", tmp_path)
    limited = {"preexec_fn": allow_only_small_files, "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}}
    done = leafly(arguments[0], run.path, *arguments[1:], cwd=tmp_path, expect=1, **limited)
    assert "Traceback" not in done.stderr and "File too large" in done.stderr
