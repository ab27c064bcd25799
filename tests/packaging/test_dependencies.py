import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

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
