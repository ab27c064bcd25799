"""A chat's tables, in a DuckDB of their own that can reach no file and no network."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import duckdb

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import english, tr
from inglenook.documents.about import about
from inglenook.documents.reading import Layout, Reading
from inglenook.documents.tables import cells, in_documents, is_table
from inglenook.documents.tables.layout import MAX_TABLES, blocks_in
from inglenook.documents.tables.loading import Table, identifier, load, reserved_words
from inglenook.documents.tables.rows import quoted
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.contents import content_of
from inglenook.store.records import Attachment
from inglenook.tools.tables import limits
from inglenook.tools.tables.files import stem_of

_SETTINGS = {
    "enable_external_access": "false",
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "allow_persistent_secrets": "false",
    "python_enable_replacements": "false",
    "temp_directory": "",  # nothing spills to disk
    "ieee_floating_point_ops": "false",  # or dividing by zero would give inf
    "lock_configuration": "true",
}

_NOT_ON_CELLS = (Say.CHARTS_UNREAD(), Say.XLS_PICTURES_UNREAD())


class Database:
    """A file is loaded at first use. Its calls block: the app reaches it through `process`."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._files: dict[str, Attachment] = {}  # by the name of their table
        self._loaded: dict[str, tuple[Attachment, list[Table]]] = {}
        self._refused: dict[Attachment, str] = {}  # with the reason
        self._texts: dict[Attachment, int] = {}  # the hash of each document's text
        self.db = duckdb.connect(config={"memory_limit": f"{limits.memory()}B", **_SETTINGS})

    def offer(self, files: Sequence[Attachment]) -> None:
        """Of two with one name, the first gets it."""
        if list(dict.fromkeys(files)) == list(self._files.values()):
            return
        self._files, counts = {}, dict[str, int]()
        for file in dict.fromkeys(files):
            name = stem = identifier(stem_of(file), (), self._reserved, "data")
            while name in self._files:
                counts[stem] = counts.get(stem, 1) + 1
                name = f"{stem}_{counts[stem]}"
            self._files[name] = file
        for name, (file, tables) in list(self._loaded.items()):
            if self._files.get(name) != file or any(
                t.name in self._files.keys() - {name} for t in tables
            ):
                self._unload(name)

    def tables_of(self, file: Attachment) -> list[Table]:
        name = next(name for name, each in self._files.items() if each == file)
        if not is_table(file.name):  # its text grows as its scans are read
            text = hash(content_of(self._blobs, file, Rendition.TEXT))
            if self._texts.get(file) != text:
                self._texts[file] = text
                self._refused.pop(file, None)
                self._unload(name)
        if file in self._refused:
            raise InglenookError(self._refused[file])
        if name not in self._loaded:
            try:
                self._loaded[name] = file, self._load(name, file)
            except InglenookError as error:
                self._refused[file] = str(error)
                raise
            except duckdb.DataError as error:
                raise InglenookError(
                    tr("“{name}” holds a number that is too large.", name=file.name)
                ) from error
        return self._loaded[name][1]

    def table(self, name: str) -> Table | None:
        """A sheet's name begins with its file's."""
        stems = [stem for stem in self._files if name == stem or name.startswith(f"{stem}_")]
        files = (self._files[stem] for stem in sorted(stems, key=len, reverse=True))
        return next((t for file in files for t in self.tables_of(file) if t.name == name), None)

    def only_table(self) -> Table | None:
        tables = self.tables_of(*self._files.values()) if len(self._files) == 1 else []
        return tables[0] if len(tables) == 1 else None

    @property
    def loaded(self) -> list[Table]:
        return [table for _, tables in self._loaded.values() for table in tables]

    @cached_property
    def _reserved(self) -> frozenset[str]:
        return reserved_words(self.db) | {"cells", "lines", "picked"}

    def _unload(self, name: str) -> None:
        for table in self._loaded.pop(name)[1] if name in self._loaded else ():
            self.db.execute(f'DROP TABLE IF EXISTS "{table.name}"')

    def _load(self, stem: str, file: Attachment) -> list[Table]:
        reading, tables = Reading(), list[Table]()
        found = (block for each in self._cells(file, reading) for block in blocks_in(each))
        blocks = list(islice((each for each in found if each.body.lines.strip()), MAX_TABLES + 1))
        if len(blocks) > MAX_TABLES:
            reading.note(Say.FIRST_TABLES_READ(count=MAX_TABLES))
        has_sheets = len({block.body.sheet for block in blocks}) > 1
        taken = self._files.keys() - {stem} | {table.name for table in self.loaded}
        for block in blocks[:MAX_TABLES]:
            sheet = block.body.sheet if has_sheets else ""
            own = f"{stem}_{identifier(sheet, (), (), 'sheet').strip('_')}" if sheet else stem
            names = (own if n == 1 else f"{own}_part_{n}" for n in range(1, len(taken) + 2))
            name = next(each for each in names if each not in taken)
            block.notes += [note for note in reading.notes if note not in _NOT_ON_CELLS]
            source = f"{file.name}, sheet {sheet}" if sheet else file.name
            source += f", {block.body.place}" * bool(block.body.place)
            if block.title and sum(each.body.sheet == block.body.sheet for each in blocks) > 1:
                source += f", {english(quoted(block.title))}"
            if table := load(self.db, block, name, source, _go_on):
                taken.add(name)
                tables.append(table)
        if not tables and is_table(file.name):
            raise InglenookError(tr("“{name}” has no rows under a header.", name=file.name))
        return tables

    def _cells(self, file: Attachment, reading: Reading) -> Iterator[cells.Cells]:
        if not is_table(file.name):
            return in_documents.tables_in(content_of(self._blobs, file, Rendition.TEXT).decode())
        known = about(self._blobs, file.digest)
        if known.layout is Layout.CSV and self._blobs.has(file.digest, Rendition.TEXT):
            reading.notes += known.notes
            text = content_of(self._blobs, file, Rendition.TEXT).decode()
            return iter([cells.in_text(file.name, text, _go_on)])
        data = content_of(self._blobs, file, Rendition.ORIGINAL)
        return cells.in_file(file.name, data, reading, _go_on)


def _go_on() -> None:
    """Loading is stopped by ending its process."""
