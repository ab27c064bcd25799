"""For those who use a keyboard or a screen reader."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


def announce(source: QWidget, text: str) -> None:
    """Has a screen reader say it, wherever the focus is."""
    if QAccessible.isActive() and source.window().isActiveWindow():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source.window(), text))


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    """In reading order."""
    children = [
        child
        for child in parent.children()
        if isinstance(child, QWidget) and child.isVisible() and not child.isWindow()
    ]
    for child in sorted(children, key=cmp_to_key(_reading_order)):
        takes_tab = child.focusPolicy() & Qt.FocusPolicy.TabFocus
        if takes_tab and child.isEnabled() and child.focusProxy() is None:
            yield child
        yield from tab_stops(child)


def move_focus(window: QWidget, forwards: bool) -> bool:
    """Qt's own order is that of creation, and messages are created as they scroll into view."""
    stops = list(tab_stops(window))[:: 1 if forwards else -1]
    here: QWidget | None = window.focusWidget()
    while here and here not in stops:
        here = here.parentWidget()
    if stops:
        why = Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason
        stops[(stops.index(here) + 1) % len(stops) if here else 0].setFocus(why)
    return bool(stops)


def _reading_order(one: QWidget, other: QWidget) -> int:
    a, b = one.geometry(), other.geometry()
    side_by_side = a.top() <= b.bottom() and b.top() <= a.bottom()
    return a.left() - b.left() if side_by_side else a.top() - b.top()
