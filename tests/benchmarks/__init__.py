"""Run with `python -m tests.benchmarks [NAME…]`. The method is in docs/benchmark.md."""

import json
import os
import subprocess
import sys
from pathlib import Path

# A child starts with its parent's peak, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_megabytes(command, environment):
    kilobytes = subprocess.check_output([sys.executable, "-c", _MEASURE, *command], env=environment)
    return int(kilobytes) / 1000


def public_set(name):
    """From the folder that INGLENOOK_SETS names. None, with a line that says so, if it is unset."""
    if folder := os.environ.get("INGLENOOK_SETS"):
        return json.loads(Path(folder, name).read_bytes())
    return report(name, "skipped", beside="INGLENOOK_SETS is not set")


def report(measure, value, target="", beside=""):
    print(f"| {measure} | {value} | {target} | {beside} |", flush=True)
