"""Pages or a picture, on which words are highlighted and selected, and a part is picked."""

import re
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QWheelEvent,
)

from inglenook.common.translation import tr
from inglenook.documents.shown_pages import PlacedWord
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.side_pane.page_column import PageColumn
from inglenook.ui.side_pane.view import View
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import column
from inglenook.ui.widgets.menus import add_item, new_menu

_PAGE = re.compile(r"\[p\. (?<![^\n]....)\d+\]\n")  # with ^ first, it would try every character
_CITED, _SELECTED = QColor("#FFE58A"), QColor(theme.LIGHT.highlight)  # on paper, in any theme
_SMALLEST_PART = 12  # pixels
_Word = tuple[int, int]  # a page, and a word's place on it


class PagesView(View):
    part_wanted = Signal(object)  # its edges, as shares of the picture

    def __init__(
        self,
        text: str,
        tasks: Tasks,
        draw: Callable[[int, int], Awaitable[bytes]],
        find_words: Callable[[int, str], Awaitable[list[PlacedWord]]],
        *,
        is_picture: bool,
    ) -> None:
        super().__init__(text)
        self._starts = [0] if is_picture else [each.end() for each in _PAGE.finditer(text)] or [0]
        self._tasks, self._find_words, self._is_picture = tasks, find_words, is_picture
        self.words: dict[int, list[PlacedWord]] = {}
        self._span, self._is_sought = range(0), False
        self._selection: tuple[_Word, _Word] | None = None
        self._anchor: _Word | None = None
        self._part: tuple[QPointF, QPointF] | None = None  # in shares
        self.pages = pages = PageColumn(len(self._starts), tasks, draw, whole=is_picture)
        pages.paint_over = self._paint_over
        pages.drawn.connect(lambda page: tasks.start(self._load_words(page)))
        pages.scrolled.connect(self._tell_page)
        pages.setAccessibleName(tr("Picture") if is_picture else tr("Pages"))
        pages.viewport().setMouseTracking(True)
        pages.viewport().installEventFilter(self)
        pages.installEventFilter(self)
        self.pick = Button(
            tr("Ask about a part"), tip=tr("Then drag over the part"), size=theme.SMALL
        )
        self.pick.setCheckable(True)
        self.tools = [self.pick] if is_picture else []
        self.setLayout(column(pages))
        self.setFocusProxy(pages)
        self._tell_page()

    @property
    def highlighted(self) -> list[str]:
        return [word.text for page in sorted(self.words) for word in self._cited_on(page)]

    def show_span(self, span: range) -> None:
        self._span, self._is_sought = span, bool(span)
        self.pages.reveal(page := max(bisect_right(self._starts, span.start + 12) - 1, 0))
        self._seek(page)

    def zoom(self, steps: int) -> bool:
        self.pages.zoom(steps)
        return True

    def selected_text(self) -> str:
        parts = []
        for page in sorted(self.words):
            text, before = self._text_of(page), None
            for word in self._selected_on(page):
                between = (
                    text[before.end : word.start] if before and before.end and word.end else " "
                )
                parts += ["\n" if "\n" in between or not before else " " * bool(between), word.text]
                before = word
        return "".join(parts).strip()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QContextMenuEvent):
            self._open_menu(event)
            return True
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress:
            return self._take_key(event)
        if (
            isinstance(event, QWheelEvent)
            and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            return self.zoom(1 if event.angleDelta().y() > 0 else -1)
        if isinstance(event, QMouseEvent) and watched is self.pages.viewport():
            self._take_mouse(event)
        return False

    def _take_key(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._select_page()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.pages.reveal(0 if event.key() == Qt.Key.Key_Home else self.pages.count - 1)
        else:
            return False
        return True

    def _take_mouse(self, event: QMouseEvent) -> None:
        page = self.pages.page_at(event.position())
        box = self.pages.box_of(page)
        x, y = event.position().x() - box.left(), event.position().y() - box.top()
        place = QPointF(min(max(x / box.width(), 0), 1), min(max(y / box.height(), 0), 1))
        number, is_on_it = _nearest(self.words.get(page, ()), place, box)
        picks = self._is_picture and (self.pick.isChecked() or not is_on_it)
        is_left = event.button() is Qt.MouseButton.LeftButton
        if event.type() is QEvent.Type.MouseButtonRelease and is_left:
            self._end_drag(event, box)
        elif is_left:
            self.offer.hide()
            is_double = event.type() is QEvent.Type.MouseButtonDblClick
            self._part = (place, place) if picks else None
            self._anchor = None if picks or number is None else (page, number)
            self._selection = (self._anchor, self._anchor) if self._anchor and is_double else None
        elif not event.buttons():
            shape = Qt.CursorShape.IBeamCursor if is_on_it else Qt.CursorShape.ArrowCursor
            self.pages.viewport().setCursor(Qt.CursorShape.CrossCursor if picks else shape)
            return
        elif self._part:
            self._part = self._part[0], place
        elif self._anchor and number is not None:
            self._selection = min(self._anchor, (page, number)), max(self._anchor, (page, number))
        self.pages.viewport().update()

    def _end_drag(self, event: QMouseEvent, box: QRectF) -> None:
        part = _on(box, QRectF(*self._part).normalized()) if self._part else QRectF()
        if min(part.width(), part.height()) >= _SMALLEST_PART:
            self.show_offer(event.globalPosition().toPoint(), tr("Ask about this part"))
        else:
            self._part = None
            if self._selection:
                self.show_offer(event.globalPosition().toPoint())

    def _take_offer(self) -> None:
        if self._part is None:
            self.quote()
            return
        part, self._part = QRectF(*self._part).normalized(), None
        self.offer.hide()
        self.pick.setChecked(False)
        self.pages.viewport().update()
        self.part_wanted.emit((part.left(), part.top(), part.right(), part.bottom()))

    def _open_menu(self, event: QContextMenuEvent) -> None:
        menu = new_menu(self)
        add_item(menu, tr("Copy"), self._copy if self._selection else None)
        add_item(menu, tr("Quote in your next message"), self.quote if self._selection else None)
        add_item(
            menu,
            tr("Select all"),
            self._select_page if self.words.get(self.pages.current) else None,
        )
        menu.popup(event.globalPos())

    def _copy(self) -> None:
        if words := self.selected_text():
            QGuiApplication.clipboard().setText(words)

    def _select_page(self) -> None:
        if words := self.words.get(page := self.pages.current):
            self._selection = (page, 0), (page, len(words) - 1)
            self.pages.viewport().update()

    def _text_of(self, page: int) -> str:
        ends = [*self._starts[page + 1 : page + 2], len(self.text)]
        return self.text[self._starts[page] : ends[0]]

    def _tell_page(self) -> None:
        self.offer.hide()
        page = self.pages.current
        self.pages.setAccessibleDescription(self._text_of(page)[:4000])
        self.move_to(
            ""
            if self._is_picture
            else tr("Page {page:,} of {count:,}", page=page + 1, count=self.pages.count)
        )

    async def _load_words(self, page: int) -> None:
        if page not in self.words:
            self.words[page] = await self._find_words(page + 1, self._text_of(page))
            self._seek(page)

    def _seek(self, page: int) -> None:
        if self._is_sought and (cited := self._cited_on(page)):
            self._is_sought = False
            self.pages.reveal(page, QPointF(*cited[0].corners[0]))
        self.pages.viewport().update()

    def _cited_on(self, page: int) -> list[PlacedWord]:
        start, stop = (each - self._starts[page] for each in (self._span.start, self._span.stop))
        return [w for w in self.words.get(page, ()) if w.end and start < w.end and w.start < stop]

    def _selected_on(self, page: int) -> list[PlacedWord]:
        first, last = self._selection or ((0, 1), (0, 0))
        return [w for n, w in enumerate(self.words.get(page, ())) if first <= (page, n) <= last]

    def _paint_over(self, painter: QPainter, page: int, box: QRectF) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for words, colour in ((self._cited_on(page), _CITED), (self._selected_on(page), _SELECTED)):
            outline, veil = _outline(words, box), QColor(colour)
            veil.setAlphaF(
                0.2
            )  # for light print on a dark ground, which multiplying would not show
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
            painter.fillPath(outline, colour)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
            painter.fillPath(outline, veil)
        if self._part:
            part, outside = _on(box, QRectF(*self._part).normalized()), QPainterPath()
            outside.addRect(box)
            outside.addRect(part)
            painter.fillPath(outside, QColor(0, 0, 0, 90))
            painter.setPen(QPen(QColor(theme.colours().accent), 2))
            painter.drawRect(part)
        painter.restore()


def _on(box: QRectF, shares: QRectF) -> QRectF:
    left, top = box.left() + shares.left() * box.width(), box.top() + shares.top() * box.height()
    return QRectF(left, top, shares.width() * box.width(), shares.height() * box.height())


def _outline(words: Iterable[PlacedWord], box: QRectF) -> QPainterPath:
    """Each is widened, so that those of a line run together."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for word in words:
        a, b, c, d = (
            QPointF(box.left() + x * box.width(), box.top() + y * box.height())
            for x, y in word.corners
        )
        more = QPointF((d - a).y(), -(d - a).x()) * 0.2
        path.addPolygon(QPolygonF([a - more, b + more, c + more, d - more]))
    return path


def _nearest(words: Sequence[PlacedWord], place: QPointF, box: QRectF) -> tuple[int | None, bool]:
    """With whether the place is on it."""

    def distance(number: int) -> float:
        xs, ys = zip(*words[number].corners, strict=True)
        across = max(min(xs) - place.x(), place.x() - max(xs), 0) * box.width()
        return float(across + 3 * max(min(ys) - place.y(), place.y() - max(ys), 0) * box.height())

    number = min(range(len(words)), key=distance, default=None)
    return number, number is not None and distance(number) < 5
