"""The sidebar's rows: Spaces, then chats by date."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QMimeData,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)

from inglenook.chats.updates import ARCHIVE, ListedSpace, Listing
from inglenook.common.stored_names import shown_title
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Space, Thread
from inglenook.ui.widgets.moments import month_of
from inglenook.ui.widgets.text import as_tooltip

Index = QModelIndex | QPersistentModelIndex
SPACES = tr("Spaces")
_FEW_CHATS = 4  # of a Space, so that Today stays in sight
_THREAD_ID = "application/x-inglenook-thread"


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class NewIn:
    """The row that starts a chat in an expanded Space."""

    space: Space


@dataclass(frozen=True, slots=True)
class MoreIn(NewIn):
    """The row that shows the rest of its chats, or hides them again."""

    count: int  # that are hidden


@dataclass(frozen=True, slots=True)
class Archive:
    """The row that unfolds the archived chats."""

    count: int


Line = Heading | ListedSpace | NewIn | Archive | Thread


def text_of(line: Line) -> str:
    match line:
        case Heading(text):
            return text
        case ListedSpace(space):
            return space.name
        case MoreIn(_, count):
            return tr("Show {count:,} more", count=count) if count else tr("Show fewer")
        case NewIn():
            return tr("New chat here")
        case Archive():
            return tr("Archived")
    return shown_title(line.title)


def date_group(thread: Thread, today: date) -> str:
    day = date.fromtimestamp(thread.updated_at)
    age = (today - day).days
    if thread.pinned:
        return tr("Pinned")
    if age <= 1:
        return tr("Yesterday") if age == 1 else tr("Today")
    if age <= 30:
        return tr("Previous 7 days") if age <= 7 else tr("Previous 30 days")
    return month_of(day, with_year=day.year != today.year)


def lines_of(
    listing: Listing, expanded: Collection[str], today: date, whole: Collection[str] = ()
) -> Iterator[Line]:
    """`whole` has the ids of Spaces that show all their chats, and of chats that must show."""
    yield Heading(SPACES)
    for listed in listing.spaces:
        yield listed
        if listed.space.id in expanded:
            yield NewIn(listed.space)
            is_whole = listed.space.id in whole or listed.count <= _FEW_CHATS + 1
            later = (each for each in listed.threads[_FEW_CHATS:] if is_whole or each.id in whole)
            yield from (shown := [*listed.threads[:_FEW_CHATS], *later])
            if listed.count > _FEW_CHATS + 1:
                yield MoreIn(listed.space, 0 if is_whole else listed.count - len(shown))
    if listing.archived_count:
        yield Archive(listing.archived_count)
        yield from listing.archived if ARCHIVE in expanded else ()
    if listing.temporary:
        yield Heading(tr("Temporary"))
        yield from listing.temporary
    previous = ""
    for thread in listing.threads:
        if (group := date_group(thread, today)) != previous:
            previous = group
            yield Heading(group)
        yield thread


class SidebarModel(QAbstractListModel):
    renamed = Signal(object, str)  # a Thread or a ListedSpace
    archived = Signal(list)  # threads' ids
    moved = Signal(list, object)  # threads' ids, and their new Space's id or None

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lines: list[Line] = []

    def show_lines(self, lines: list[Line]) -> None:
        self.beginResetModel()
        self.lines = lines
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.lines)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text = text_of(self.lines[index.row()])
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return text
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return self._about(index.row())
        return as_tooltip(text) if role == Qt.ItemDataRole.ToolTipRole and len(text) > 24 else None

    def _about(self, row: int) -> str:
        """What the eye gets from how the row is drawn."""
        if isinstance(line := self.lines[row], ListedSpace):
            expanded = self.lines[row + 1 : row + 2] == [NewIn(line.space)]
            if expanded:
                return tr_n(
                    "Space, {count:,} chat, open", "Space, {count:,} chats, open", line.count
                )
            return tr_n(
                "Space, {count:,} chat, closed", "Space, {count:,} chats, closed", line.count
            )
        if isinstance(line, Archive):
            return tr_n("{count:,} chat", "{count:,} chats", line.count)
        return (
            tr("Heading")
            if isinstance(line, Heading)
            else tr("Chat")
            if isinstance(line, Thread)
            else ""
        )

    def setData(self, index: Index, value: Any, _role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != text_of(line := self.lines[index.row()]):
            self.renamed.emit(line, value)
        return True

    def flags(self, index: Index) -> Qt.ItemFlag:
        flag = Qt.ItemFlag
        line = self.lines[index.row()] if index.isValid() else None
        if line is None or isinstance(line, Heading):
            return flag.ItemIsDropEnabled
        flags = flag.ItemIsEnabled | flag.ItemIsSelectable | flag.ItemIsDropEnabled
        if isinstance(line, Thread) and not line.temporary:
            flags |= flag.ItemIsDragEnabled
        return flags if isinstance(line, NewIn | Archive) else flags | flag.ItemIsEditable

    def mimeTypes(self) -> list[str]:
        return [_THREAD_ID]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        data = QMimeData()
        lines = (self.lines[index.row()] for index in indexes)
        ids = [line.id for line in lines if isinstance(line, Thread)]
        data.setData(_THREAD_ID, "\n".join(ids).encode())
        return data

    def dropMimeData(
        self, data: QMimeData, _action: Qt.DropAction, _row: int, _column: int, parent: Index
    ) -> bool:
        space_id, ids = None, bytes(data.data(_THREAD_ID).data()).decode().splitlines()
        match self.lines[parent.row()] if parent.isValid() else None:
            case ListedSpace(space) | NewIn(space):
                space_id = space.id
            case Archive() | Thread(archived=True):
                self.archived.emit(ids)
                return True
            case Thread() as neighbour:
                space_id = neighbour.space_id
        self.moved.emit(ids, space_id)
        return True
