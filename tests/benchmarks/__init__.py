"""Run with `python -m tests.benchmarks [NAME…]`. The method is in docs/benchmark.md."""


def report(measure, value, target="", beside=""):
    print(f"| {measure} | {value} | {target} | {beside} |", flush=True)
