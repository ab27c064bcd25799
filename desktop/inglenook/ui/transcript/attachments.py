"""A message's attachments, in small."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QWidget

from inglenook.common.phrases import Say
from inglenook.common.stored_names import shown_name
from inglenook.common.translation import tr
from inglenook.store.records import Attachment, Kind
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.recording import RecordingView
from inglenook.ui.widgets.thumbnail import SHOWN_APART, AttachmentHost, Thumbnail, list_files

_THUMBNAIL_HEIGHT = 104
_STRIP = QSize(340, 44)  # for a picture that is far wider than high
_WHOLE = QSize(340, 260)  # the narrowest window has room for this
_GAP = 6


def attachment_views(
    parent: QWidget, host: AttachmentHost, files: Sequence[Attachment]
) -> list[QWidget]:
    if len(files) <= SHOWN_APART:
        return [attachment_view(parent, host, each) for each in files]
    listing = partial(list_files, parent.window(), host, files)
    button = Button(
        Say.FILES(count=len(files)),
        "folder",
        tr("Show them"),
        listing,
        look=Look.OUTLINED,
        height=36,
    )
    button.setParent(parent)
    button.resize(button.sizeHint())
    return [button]


def attachment_view(
    parent: QWidget, host: AttachmentHost, attachment: Attachment, *, whole: bool = False
) -> QWidget:
    widget: QWidget
    if attachment.kind is Kind.PICTURE and whole:
        size = QSize(attachment.width, attachment.height)
        size = size.scaled(size.boundedTo(_WHOLE), Qt.AspectRatioMode.KeepAspectRatio)
        widget = Thumbnail(attachment, size.expandedTo(QSize(32, 32)), host, radius=6)
    elif attachment.kind is Kind.PICTURE:
        width = _THUMBNAIL_HEIGHT * attachment.width // attachment.height
        size = _STRIP if width > 416 else QSize(max(64, min(width, 208)), _THUMBNAIL_HEIGHT)
        widget = Thumbnail(attachment, size, host)
    elif attachment.kind is Kind.RECORDING:
        widget = QFrame()
        widget.setObjectName("chip")
        widget.setLayout(row(RecordingView(attachment, host), margins=(4, 3, 6, 3)))
        widget.resize(260, 48)
    else:
        opened = partial(host.open_attachment, attachment)
        widget = Button(
            shown_name(attachment.name), "file", on_click=opened, look=Look.OUTLINED, height=36
        )
        widget.resize(widget.sizeHint().boundedTo(QSize(280, 36)))
    widget.setParent(parent)
    return widget


def place_attachments(views: Sequence[QWidget], top: int, width: int, *, from_right: bool) -> int:
    """In lines. Returns where the next thing goes."""
    lines, used = list[list[QWidget]](), width
    for view in views:
        if used + view.width() > width or not lines:
            lines.append([])
            used = 0
        lines[-1].append(view)
        used += view.width() + _GAP
    for line in lines:
        left = width + _GAP - sum(view.width() + _GAP for view in line) if from_right else 0
        for view in line:
            view.move(left, top)
            left += view.width() + _GAP
        top += max(view.height() for view in line) + _GAP
    return top
