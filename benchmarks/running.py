"""What the runner adds to each run.

    python benchmarks/running.py [--runs 2000]

The whole of `surrolab run` is timed, up to its table of results, with one run at a time. From that
is taken the time of a bare loop that starts the same program as often.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import surrolab as sl

from timing import describe_machine, header, row

INPUTS = [f"x{at}" for at in range(8)]
COPY = 'command = ["cp", "in.txt", "out.txt"]\ntemplates = ["in.txt"]\nfail_if = ["diverged"]'
SIMULATORS = {  # the template, the rest of [simulator], and a rule
    "program, 3 numbers after texts": (
        "".join(f"{each} = {{{{ {each} }}}}\n" for each in INPUTS) + "a line of a log\n" * 200,
        COPY,
        '{{ file = "out.txt", after = "{} =" }}',
    ),
    "program, 3 columns of 100 rows": (
        "\n".join(
            [
                ",".join(INPUTS),
                *(",".join(f"{at}{{{{ {e} }}}}" for e in INPUTS) for at in range(100)),
            ]
        ),
        COPY,
        '{{ file = "out.txt", column = "{}", take = "max" }}',
    ),
    "Python function": ("", 'function = "model.py:simulate"', '"2 * {}"'),
    "formulas": ("", "", '"2 * {}"'),
}


def timed(command, folder, times=1):
    start = time.perf_counter()
    for _ in range(times):
        subprocess.run(command, cwd=folder, check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def measure(name, runs, folder):
    template, simulator, rule = SIMULATORS[name]
    inputs = "".join(f"{each} = {{ low = 0, high = 1 }}\n" for each in INPUTS)
    outputs = "".join(f"y{each} = {rule.format(each)}\n" for each in INPUTS[:3])
    study = f"[inputs]\n{inputs}[simulator]\n{simulator}\n[outputs]\n{outputs}"
    (folder / "s.toml").write_text(study)
    (folder / "in.txt").write_text(template)
    (folder / "model.py").write_text("def simulate(**inputs): return sum(inputs.values())")
    sl.write_table(sl.read_space(folder / "s.toml").sample(runs), folder / "d.csv")
    command = [sys.executable, "-m", "surrolab", "run", "s.toml", "d.csv", "-or.csv", "--workers=1"]
    whole, again = timed(command, folder), timed(command, folder)
    assert (sl.read_table(folder / "r.csv")["status"] == "ok").sum() == runs
    bare = timed(["cp", "in.txt", "out.txt"], folder, runs) if simulator == COPY else 0
    added = f"{1000 * (whole - bare) / runs:.1f} ms"
    row(name, f"{whole:.1f} s", f"{bare:.1f} s", added, f"{again:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=2000)
    count = parser.parse_args().runs
    describe_machine()
    header(
        f"{count:,} runs", "`surrolab run`", "bare loop", "added to each run", "when all are made"
    )
    for each in SIMULATORS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(each, count, Path(scratch))
