"""Every benchmark in turn, with the seeds of docs/benchmarks.md.

xvfb-run python benchmarks/all.py > figures.md
"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "auto.py --seed 11",
    "kriging.py --seed 7",
    "designs.py --seed 3 --study ../resources/examples/fishery.toml",
    "pls.py --seed 1",
    "sensitivity.py --seed 6",
    "running.py",
    "adaptive.py",
    "beyond.py",
    "product.py",
    "features.py",
)

if __name__ == "__main__":
    failed = []
    for each in BENCHMARKS:
        print(f"\n## {each}\n", flush=True)
        if subprocess.call([sys.executable, *each.split()], cwd=Path(__file__).parent):
            failed.append(each)
    sys.exit(f"These failed: {', '.join(failed)}." if failed else 0)
