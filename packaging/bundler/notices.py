"""The licences of whatever is in the bundle, gathered from what was really collected."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from bundler import HERE, ROOT

_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")
_CODE = (".py", ".pyc", ".pyi")


def notices(sources: Iterable[str]) -> str:
    collected = {Path(source) for source in sources}
    preface, *common = sorted((HERE / "notices").iterdir(), key=lambda p: p.stem != "preface")
    sections = {
        "Inglenook": _read(ROOT / "LICENSE"),
        "The work of others": _read(preface),
        f"Python {sys.version.split()[0]}": _read(_python_licence()),
        **dict(sorted(_of_python_packages(collected))),
        **dict(sorted(_of_system_libraries(collected))),
        **{f"The text of {path.stem}": _read(path) for path in common},
    }
    return "\n\n".join(
        f"{'=' * 79}\n{name}\n{'=' * 79}\n\n{text}" for name, text in sections.items()
    )


def packages_with(
    collected: set[Path], packages: Iterable[metadata.Distribution]
) -> Iterator[metadata.Distribution]:
    for package in packages:
        files = (Path(str(file.locate())) for file in package.files or ())
        if package.name != "inglenook" and not collected.isdisjoint(files):
            yield package


def licence_of(package: metadata.Distribution) -> str:
    about = package.metadata.json
    classified = [c.rpartition(":: ")[2] for c in about.get("classifier", ()) if "License" in c]
    return str(about.get("license_expression") or about.get("license") or " OR ".join(classified))


def _python_licence() -> Path:
    folders = map(Path, (sysconfig.get_path("stdlib"), sys.base_prefix))
    # conda's is LICENSE_PYTHON.txt.
    return next(path for folder in folders for path in sorted(folder.glob("LICENSE*.txt")))


def _of_python_packages(collected: set[Path]) -> Iterator[tuple[str, str]]:
    for package in packages_with(collected, metadata.distributions()):
        files = {str(file): Path(str(file.locate())) for file in package.files or ()}
        about, licence = package.metadata.json, licence_of(package)
        links = [about.get("home_page"), *about.get("project_url", ())]
        texts = dict.fromkeys(
            _read(path)
            for name, path in files.items()
            if _LICENCE_FILE.search(name) and path.suffix not in _CODE
        )
        heading = "\n".join(map(str, filter(None, [f"Licence: {licence}", *links])))
        yield f"{package.name} {package.version}", "\n\n".join([heading, *texts])


def _of_system_libraries(collected: set[Path]) -> Iterator[tuple[str, str]]:
    """On Linux, where some come from the Debian packages of the machine that builds."""
    for path in collected:
        if path.parent.name.endswith("-linux-gnu"):
            search = ["dpkg-query", "--search", f"*/{path.parent.name}/{path.name}"]
            package = subprocess.check_output(search, text=True).partition(":")[0]
            yield package, _read(Path("/usr/share/doc", package, "copyright"))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
