import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from babel import localedata
from babel.numbers import format_decimal

from bundler import locales, sizes
from tests.support import ROOT


def canonical(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return set(map(canonical, project["dependencies"]))


@pytest.fixture(scope="module")
def imported():
    """Every module that the source names, inside functions too."""
    modules = set()
    for path in (ROOT / "desktop").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.update(f"{node.module}.{alias.name}" for alias in node.names)
    return modules


def test_every_library_that_is_imported_is_declared(imported):
    libraries = {name.partition(".")[0] for name in imported}
    libraries -= {"inglenook", *sys.stdlib_module_names}
    providers, wanted = packages_distributions(), declared()
    undeclared = [
        name for name in libraries if wanted.isdisjoint(map(canonical, providers.get(name, [name])))
    ]
    assert ("httpx2" in libraries, undeclared) == (True, [])


def test_every_library_that_is_declared_is_pinned():
    lines = (ROOT / "packaging/constraints.txt").read_text(encoding="utf-8").splitlines()
    assert declared() - {canonical(line) for line in lines if "==" in line} == set()


def test_the_bundle_keeps_all_that_is_used_of_babel(imported, tmp_path, monkeypatch):
    def numbers():
        monkeypatch.setattr(localedata, "_cache", {})
        return [format_decimal(-1234567.5, locale=name) for name in names]

    used = {name for name in imported if name.startswith("babel")}
    assert all(re.match(r"babel\.(numbers|core|\w*Locale)", name) for name in used)
    names = ("en_US", "de_DE", "de_CH", "fr_CA", "hi_IN", "ar_EG", "es_419", "zh_Hant_TW")
    expected = numbers()
    for source in Path(localedata._dirname).glob("*.dat"):
        locales.numbers_only(f"babel/locale-data/{source.name}", str(source), tmp_path)
    monkeypatch.setattr(localedata, "_dirname", str(tmp_path))
    assert (numbers(), expected[1]) == (expected, "-1.234.567,5")
    assert sizes.size_of(tmp_path) < 1_000_000
