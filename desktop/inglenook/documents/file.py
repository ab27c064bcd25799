"""A document's bytes, and the parts that are packed in them."""

import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.parsers.expat import ExpatError

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.reading import Reading

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_UNPACKED_BYTES = 400_000_000
# What parsers raise. XML's errors are SyntaxErrors, and those of OLE files OSErrors.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, ExpatError, SyntaxError, OSError),
    *(EOFError, RuntimeError, LookupError, ValueError, ArithmeticError),
    *(TypeError, AttributeError),  # an element lacks what it must have
)


def damaged(name: str) -> InglenookError:
    return InglenookError(
        tr("“{name}” is damaged or cut short. Save or download it again.", name=name)
    )


@dataclass
class File:
    name: str
    data: bytes
    password: str
    read_inner: Callable[[str, bytes], Reading]  # a file that is attached to this one
    depth: int

    @cached_property
    def zipped(self) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InglenookError(
                tr(
                    "“{name}” unpacks to over {most} MB. Attach a part.",
                    name=self.name,
                    most=MAX_UNPACKED_BYTES // 10**6,
                )
            )
        return archive

    @cached_property
    def parts(self) -> dict[str, int]:
        """The size of each file in a ZIP."""
        is_zip = self.data.startswith(ZIP)
        return {p.filename: p.file_size for p in self.zipped.infolist()} if is_zip else {}

    @cached_property
    def ole(self) -> Any:
        import olefile

        return olefile.OleFileIO(io.BytesIO(self.data))

    @cached_property
    def streams(self) -> set[str]:
        """Those of a file from Office 2003 or before."""
        return set(map("/".join, self.ole.listdir())) if self.data.startswith(OLE) else set()

    def stream(self, path: str) -> bytes:
        return bytes(self.ole.openstream(path).read()) if path in self.streams else b""

    @cached_property
    def media_type(self) -> str:
        """Of an OpenDocument file or an EPUB."""
        if "mimetype" not in self.parts:
            return ""
        if (
            b"encryption-data" in self.part("META-INF/manifest.xml")
            or "encrypted-package" in self.parts
        ):
            raise self.locked()
        return self.part("mimetype").decode(errors="replace").strip()

    def part(self, path: str) -> bytes:
        return self.zipped.read(path) if path in self.parts else b""

    def repacked(self, changed: Mapping[str, bytes]) -> bytes:
        return packed({path: changed.get(path) or self.part(path) for path in self.parts})

    def locked(self) -> InglenookError:
        return InglenookError(
            tr("“{name}” is locked with a password. Save a copy without one.", name=self.name)
        )


def packed(parts: Mapping[str, bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for path, content in parts.items():
            archive.writestr(path, content)
    return output.getvalue()
