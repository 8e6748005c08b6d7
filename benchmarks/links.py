"""Count the links in generated text with the `links` job, and with gawk under GNU Parallel.

python -m benchmarks.links [--megabytes 1000] [--cores 2]
"""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from mapreduce_jobs.runtime.launcher import all_cores

VOCABULARY = "the a with and of sweet earthy berry pine hybrid flower rosin when which whole lab tested batch 3.5g THC"
SETTINGS = ("{}", "{}.", "{},", "({})", "[results]({})", '<a href="{}">results</a>')
DISTINCT_LINKS = 50_000
LINES_WITH_A_LINK = 0.25

# The same rules as the job's, as far as the generated text needs them.
AWK = r"""
/https?:\/\// {
    text = $0
    while (match(text, /https?:\/\/([^][[:space:]<>"()]|\([^[:space:]()]*\))+/)) {
        url = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        sub(/[.,;:!?]+$/, "", url)
        count[url]++
    }
}
END { for (url in count) { split(url, part, "/"); print url "\t" part[3] "\t" count[url] } }
"""


def generate(path: Path, megabytes: int) -> None:
    """Lines of about 200 bytes. A few links are common and most are rare."""
    chance = random.Random(0)
    phrases = [" ".join(chance.choices(VOCABULARY.split(), k=18)) for _ in range(5_000)]

    def line() -> str:
        link = ""
        if chance.random() < LINES_WITH_A_LINK:
            n = int(DISTINCT_LINKS ** chance.random())
            page = f"wiki/Strain_({n})" if n % 10 == 0 else f"coa/{n}.pdf?batch={n % 97}"
            link = chance.choice(SETTINGS).format(f"https://lab{n % 200}.example/{page}")
        return f"{chance.choice(phrases)} {link} {chance.choice(phrases)}\n"

    with path.open("w", encoding="ascii") as file:
        while file.tell() < megabytes * 10**6:
            file.writelines(line() for _ in range(2_000))


def timed(command: list[str]) -> tuple[Counter[str], float, float]:
    """The counts that a command prints, summed by URL and domain, with its wall and CPU seconds."""

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    output = subprocess.run(["env", "LC_ALL=C", *command], stdout=subprocess.PIPE, text=True, check=True).stdout
    after = clocks()
    counts: Counter[str] = Counter()
    for link, _, count in (line.rpartition("\t") for line in output.splitlines()):
        counts[link] += int(count)
    return counts, after[0] - before[0], after[1] - before[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000)
    parser.add_argument("--cores", type=int, default=all_cores())
    options = parser.parse_args()
    if missing := [tool for tool in ("gawk", "parallel") if not shutil.which(tool)]:
        sys.exit(f"This comparison needs {' and '.join(missing)} on PATH.")
    with TemporaryDirectory() as folder:
        text, script, cores = Path(folder, "text.txt"), Path(folder, "links.awk"), str(options.cores)
        generate(text, options.megabytes)
        script.write_text(AWK, encoding="ascii")
        job = [sys.executable, "-m", "mapreduce_jobs.links", "-q", "-r", "local", "--num-cores", cores, str(text)]
        parallel = ["parallel", "--will-cite", "-j", cores, "--pipepart", "--block", "-1", "-a", str(text)]
        results = {
            "gawk with GNU Parallel": timed([*parallel, "gawk", "-f", str(script)]),
            "`links`, local runner": timed(job),
        }
    (expected, baseline, _), (found, _, _) = results.values()
    if found != expected or not found:
        sys.exit(f"The outputs differ, as in: {list((found - expected) + (expected - found))[:3]}")
    print(f"{options.megabytes:,} MB on {cores} cores. Both found {found.total():,} links, {len(found):,} distinct.\n")
    print("| program | wall s | CPU s | wall time against gawk |\n|---|--:|--:|--:|")
    for name, (_, wall, cpu) in results.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {wall / baseline:.2f}× |")


if __name__ == "__main__":
    main()
