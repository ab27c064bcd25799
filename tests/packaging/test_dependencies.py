import ast
import re
import sys
import tomllib
from gettext import NullTranslations
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from babel import localedata

from bundler import locales, sizes
from inglenook.common import local_forms, translation
from inglenook.common.catalogues import Language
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


def test_the_bundle_keeps_all_that_is_used_of_babel(tmp_path, monkeypatch):
    def words_in(name):
        language = Language("other", name, NullTranslations())
        for module in (translation, local_forms):
            monkeypatch.setattr(module, "current", lambda: language)
        figures = {"n": -1234567.5, "size": 2.5e9, "names": ["a", "b", "c"]}
        yield translation.joined_words("{n:.1f} {size:size} {names:and}", **figures)
        for skeleton in ("yMMMd", "yMMMM", "Hm"):
            yield local_forms.moment_in_words(1_930_000_000, skeleton)
        yield translation.own_name(name)
        yield translation.joined_words("{day:day}", day="2031-06-03")
        yield translation.local_amount("€ 1248.00"), translation.local_date("2031-06-03")
        yield local_forms.locale_of(language).languages.get("fr")

    def words():
        monkeypatch.setattr(localedata, "_cache", {})
        local_forms.locale_of.cache_clear()
        return [list(words_in(name)) for name in names]

    names = ("en_US", "de_DE", "de_CH", "fr_CA", "hi_IN", "ar_EG", "es_419", "zh_Hant_TW", "ja")
    expected = words()
    for source in Path(localedata._dirname).glob("*.dat"):
        locales.cut_down(f"babel/locale-data/{source.name}", str(source), tmp_path)
    monkeypatch.setattr(localedata, "_dirname", str(tmp_path))
    assert words() == expected and expected[1][0].startswith("-1.234.567,5 2,5")
    assert sizes.size_of(tmp_path) < 4_000_000
    local_forms.locale_of.cache_clear()
