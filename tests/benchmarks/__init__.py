"""Run with `python -m tests.benchmarks [NAME…]`. The method is in docs/benchmark.md."""

import os
import subprocess


def peak_megabytes(command, environment):
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1000


def report(measure, value, target="", beside=""):
    print(f"| {measure} | {value} | {target} | {beside} |", flush=True)
