from importlib import metadata
from pathlib import Path

import av
import pytest

from bundler.licences import faults


def test_pyavs_own_libraries_would_stop_the_build():
    libraries = Path(av.__file__).parent.with_suffix(".libs").glob("*x26[45]*")
    found = list(faults([(f"libz-{p.name}", str(p), "BINARY") for p in libraries], []))
    assert [line.partition(" ")[2] for line in found] == ["was built with GPL code."] * 2


@pytest.mark.parametrize(
    "place",
    ["libreadline.so.8", "PySide6/Qt6VirtualKeyboard.dll", "PySide6/Qt/lib/libQt6Quick3D.so.6"],
)
def test_a_library_that_is_not_known_stops_it(place):
    (found,) = faults([(place, __file__, "BINARY")], [])
    assert "Check its licence" in found


@pytest.mark.parametrize(
    ("licence", "stops"),
    [
        ("License-Expression: GPL-3.0-or-later", True),
        ("License: AGPLv3", True),
        ("Classifier: License :: OSI Approved :: GNU General Public License v2 (GPLv2)", True),
        ("License-Expression: LGPL-3.0-only", False),
        ("License: LGPL-3.0-only OR GPL-2.0-only", False),
    ],
)
def test_so_does_a_package_under_the_gpl_alone(tmp_path, licence, stops):
    (about := tmp_path / "thing-1.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: thing\nVersion: 1\n{licence}\n")
    (about / "RECORD").write_text("thing.py,,\n")
    (module := tmp_path / "thing.py").touch()
    found = faults([("thing", str(module), "PYMODULE")], [metadata.PathDistribution(about)])
    assert list(found) == ["thing is under the GPL."] * stops
