"""Asking for a change to a text, and offering what comes back. The text waits for Keep."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QColor, QTextCursor
from shiboken6 import isValid

from inglenook.common.errors import InglenookError
from inglenook.common.text_requests import Changed, QuickChange
from inglenook.common.translation import joined_sentences, tr, tr_as
from inglenook.markdown.pieces import Pieces
from inglenook.markdown.plain_text import as_plain_text
from inglenook.markdown.round_trip import as_markdown, from_markdown
from inglenook.markdown.word_changes import Did, changes, merged
from inglenook.store.rows.text_versions import MadeBy
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.text_editor.box import TextBox
from inglenook.ui.text_editor.change_card import ChangeCard
from inglenook.ui.text_editor.selection import Excerpt, Selection
from inglenook.ui.widgets.highlight import highlighted

QUICK_CHANGES = {
    QuickChange.SHORTER: tr("Shorter"),
    QuickChange.CLEARER: tr("Clearer"),
    QuickChange.FORMAL: tr("More formal"),
    QuickChange.SPELLING: tr("Fix spelling"),
}
AskModel = Callable[[str, str | QuickChange, Callable[[str], None]], Awaitable[Changed]]
_MOST_FIGURES = 6
_MARKED = QColor(240, 146, 94, 70)  # on light and on dark
_CLASH = tr("Where you have typed since, your own words stay.")
_STOPS = ".!?。！？"


@dataclass(frozen=True, slots=True)
class _Offer:
    selection: Selection
    old: str  # as Markdown
    new: str
    title: str
    made_by: MadeBy
    request: str = ""
    caution: str = ""


class Changing(QObject):
    kept = Signal(object, object, str)  # the whole new text, how it was made, and the request
    said = Signal(str)
    _progressed = Signal(str)

    def __init__(self, box: TextBox, card: ChangeCard, tasks: Tasks, ask_model: AskModel) -> None:
        super().__init__(box)
        self._box, self._card, self._tasks, self._ask_model = box, card, tasks, ask_model
        self._offer: _Offer | None = None
        self._work: asyncio.Future[None] | None = None
        self._stale = QTimer(self, singleShot=True, interval=300)
        self._stale.timeout.connect(self._show_again)
        box.textChanged.connect(self._stale.start)
        self._progressed.connect(self._show_progress)
        card.discard.clicked.connect(self.discard)
        card.keep.clicked.connect(lambda: self._start(self._keep()))

    @property
    def is_on(self) -> bool:
        return not self._card.isHidden()

    def ask(self, request: str | QuickChange) -> None:
        """With a change on offer and nothing else selected, it is for that same part."""
        cursor = self._box.textCursor()
        if not cursor.hasSelection() and (marked := self._box.extraSelections()):
            cursor = QTextCursor(marked[0].cursor)
        selection = Selection(cursor.document(), cursor)
        self.discard()
        self._start(self._ask(selection, request))

    def offer_version(self, markdown: str, title: str) -> None:
        async def offer() -> None:
            selection = Selection(self._box.document())
            old = await asyncio.to_thread(as_markdown, (selection.excerpt() or Excerpt(())).whole)
            self._offer = _Offer(selection, old, markdown, title, MadeBy.RESTORING)
            await self._show()

        self.discard()
        self._start(offer())

    def discard(self) -> None:
        if self._work:
            self._work.cancel()
        self._end()

    def _end(self) -> None:
        self._offer = None
        if self._card.isAncestorOf(self._card.window().focusWidget()):
            self._box.setFocus()
        self._card.hide()
        self._box.setExtraSelections([])
        self._box.selectionChanged.emit()

    def _start(self, work: Awaitable[None]) -> None:
        if self._work:
            self._work.cancel()
        self._work = self._tasks.start(work)

    async def _ask(self, selection: Selection, request: str | QuickChange) -> None:
        if (excerpt := selection.excerpt()) is None:
            raise InglenookError(tr("Write or select some words first."))
        if selection.ends:
            mark = highlighted(self._box.document(), *(end.position() for end in selection.ends))
            mark.format.setBackground(_MARKED)
            self._box.setExtraSelections([mark])
            self._box.setTextCursor(selection.ends[1])  # or the next key would replace it
        self._card.show_waiting(tr("Writing"))
        try:
            old = await asyncio.to_thread(as_markdown, excerpt.pieces)
            changed = await self._ask_model(old, request, self._tell)
        except Exception:
            self._end()
            raise
        goes_on = selection.ends_in_mid_line and not old.endswith(tuple(_STOPS))
        reply = changed.markdown.rstrip(_STOPS) if goes_on else changed.markdown
        new = await asyncio.to_thread(lambda: as_markdown(from_markdown(reply)))
        title = QUICK_CHANGES[request] if isinstance(request, QuickChange) else request
        title, caution = f"{title} · {changed.model}", _caution(changed)
        self._offer = _Offer(selection, old, new, title, MadeBy.MODEL, request, caution)
        await self._show()

    def _tell(self, progress: str) -> None:
        """From the engine's thread."""
        if isValid(self):
            self._progressed.emit(progress)

    def _show_progress(self, progress: str) -> None:
        if self.is_on and self._offer is None:
            self._card.show_waiting(progress or tr("Writing"))

    def _show_again(self) -> None:
        if self._offer and self._work and self._work.done():
            self._start(self._show())

    async def _show(self) -> None:
        if not (offer := self._offer) or not (now := await self._as_it_stands(offer)):
            return
        excerpt, new, has_clash = now
        parts = await asyncio.to_thread(lambda: changes(*map(as_plain_text, (excerpt.pieces, new))))
        caution, is_version = offer.caution, offer.made_by is MadeBy.RESTORING
        if await asyncio.to_thread(lambda: as_markdown(new) == as_markdown(excerpt.pieces)):
            self._end()
            same = tr("That version is the same.") if is_version else tr("Nothing was changed.")
            self.said.emit(_CLASH if has_clash else same)
            return
        if all(did is Did.KEEP for did, _ in parts):
            caution = tr("Only the formatting changes.")
        caution = joined_sentences(caution, _CLASH) if has_clash else caution
        self._card.show_change(
            offer.title,
            parts,
            caution,
            tr("Restore") if is_version else tr_as("a change to a text", "Keep"),
        )

    async def _keep(self) -> None:
        if (offer := self._offer) and (now := await self._as_it_stands(offer)):
            self._end()
            self._box.setFocus()
            self.kept.emit(now[0].whole_with(now[1]), offer.made_by, offer.request)

    async def _as_it_stands(self, offer: _Offer) -> tuple[Excerpt, Pieces, bool] | None:
        """The part, and what would replace it. What has been typed since is in both."""

        def join(excerpt: Excerpt) -> tuple[Pieces, bool]:
            text, has_clash = merged(offer.old, as_markdown(excerpt.pieces), offer.new)
            return from_markdown(text), has_clash

        while True:
            revision, excerpt = self._box.document().revision(), offer.selection.excerpt()
            if excerpt is None and offer.selection.ends:
                self._end()
                self.said.emit(tr("The part that you selected is no longer there."))
                return None
            new = await asyncio.to_thread(join, excerpt := excerpt or Excerpt(()))
            if revision == self._box.document().revision():
                return excerpt, *new


def _caution(changed: Changed) -> str:
    new, lost = (
        ", ".join(each[:_MOST_FIGURES]) for each in (changed.new_figures, changed.lost_figures)
    )
    lines = (
        tr("Check the figures that it adds: {new}.", new=new) * bool(new),
        tr("It leaves out: {lost}.", lost=lost) * bool(lost),
        tr("The model did not finish some parts, so those stay as they are.")
        * (not changed.is_whole),
    )
    return " ".join(filter(None, lines))
