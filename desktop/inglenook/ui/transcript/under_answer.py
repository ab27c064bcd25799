"""What stands under a finished answer: its corrections, its doubts and its sources."""

from collections.abc import Callable
from functools import partial

from inglenook.common.translation import tr, tr_n
from inglenook.markdown.citations import citation_pieces
from inglenook.markdown.findings import correction_pieces, doubt_pieces
from inglenook.markdown.pieces import Pieces
from inglenook.store.records import Message
from inglenook.ui.transcript.controls import Expander
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.transcript.rows import Row


class UnderAnswer:
    """Most answers have none of them, so each is made only if it is needed."""

    def __init__(self, row: Row) -> None:
        self._row = row
        self.sources: RichText | None = None
        self.folded: dict[str, Expander] = {}  # by name

    def show(self, answer: Message | None) -> None:
        """None while it is being written."""
        answer = answer or Message("", None, self._row.item.message.role)
        texts, used, unused = answer.texts, answer.sources, answer.unused_sources
        fixes = [
            tr("{was} to {text}", was=c.was, text=t.text[c.start : c.end])
            for t in texts
            for c in t.corrections
        ]
        doubts = [(d.why, t.text[d.start : d.end]) for t in texts for d in t.doubts]
        doubted = list(dict.fromkeys(words for _, words in doubts))
        corrected = tr("Corrected {names:list}", names=list(dict.fromkeys(fixes)))
        self._fold(
            tr("Corrections"), corrected if fixes else "", partial(correction_pieces, answer)
        )
        self._fold(
            tr("Doubts"),
            tr("{why}: {texts:apart}", why=doubts[0][0], texts=doubted) if doubts else "",
            partial(doubt_pieces, answer),
        )
        others = tr_n(
            "{count:,} source read and not cited",
            "{count:,} sources read and not cited",
            len(unused),
        )
        self._fold(tr("Other sources"), others if unused else "", partial(citation_pieces, unused))
        if used:
            self.sources = self.sources or self._row.new_text(self._row, tr("Sources"), quiet=True)
            self.sources.show_pieces(citation_pieces(used, [tie for t in texts for tie in t.ties]))
        if self.sources:
            self.sources.setVisible(bool(used))

    def place(self, top: int, width: int) -> int:
        """Returns where the next thing goes."""
        has_sources = self.sources and not self.sources.isHidden()
        top += 8 if self.folded or has_sources else 0
        for name in (tr("Corrections"), tr("Doubts")):
            top = self.folded[name].place(top, width) if name in self.folded else top
        if self.sources and has_sources:
            self.sources.setGeometry(0, top + 2, width, self.sources.fit(width))
            top += self.sources.height() + 4
        others = self.folded.get(tr("Other sources"))
        return others.place(top, width) - 4 if others else top

    def _fold(self, name: str, title: str, pieces: Callable[[], Pieces]) -> None:
        row = self._row
        if title and name not in self.folded:
            make_text = partial(row.new_text, row, name, quiet=True)
            self.folded[name] = Expander(row, make_text, partial(row.resized.emit, True))
        if title:
            self.folded[name].show_text(title, pieces)
        elif gone := self.folded.pop(name, None):
            gone.hide()
