"""However a command is stopped, it ends without a traceback."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import LEAFLY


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
