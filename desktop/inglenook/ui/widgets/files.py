"""Asking for files and folders, without a loop of the dialog's own."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QStandardPaths
from PySide6.QtWidgets import QCompleter, QFileDialog, QHeaderView, QToolButton, QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.look.icons import line_icon
from inglenook.ui.widgets.layout import size_within_screen

_SAVED_IN = "saved_in"  # a window's last folder
# The buttons of Qt's own dialog, which stands in where the desktop offers none.
_ICONS = {
    "backButton": "left",
    "forwardButton": "right",
    "toParentButton": "send",
    "newFolderButton": "plus",
    "listModeButton": "sidebar",
    "detailModeButton": "menu",
}


def pick(
    parent: QWidget,
    title: str,
    on_picked: Callable[[list[Path]], object],
    kinds: str = "",
    *,
    folder: bool = False,
) -> None:
    dialog = _dialog(parent, title, on_picked)
    dialog.setFileMode(
        QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFiles
    )
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, folder)
    if kinds:
        dialog.setNameFilters([kinds, tr("All files (*)")])
    dialog.open()


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def pick_new(parent: QWidget, title: str, name: str, on_picked: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, lambda paths: on_picked(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog.setDirectory(parent.window().property(_SAVED_IN) or documents)
    dialog.fileSelected.connect(
        lambda path: parent.window().setProperty(_SAVED_IN, str(Path(path).parent))
    )
    dialog.selectFile(name)
    dialog.open()


def _dialog(parent: QWidget, title: str, on_picked: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    size_within_screen(dialog, 760, 500)
    for name, icon in _ICONS.items():
        if button := dialog.findChild(QToolButton, name):
            button.setIcon(line_icon(icon, theme.colours().text))
    if (completer := dialog.findChild(QCompleter)) and (suggestions := completer.popup()):
        suggestions.setObjectName("suggestions")
    if header := dialog.findChild(QHeaderView):
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    dialog.filesSelected.connect(lambda names: on_picked([*map(Path, names)]))
    dialog.finished.connect(dialog.deleteLater)
    return dialog
