"""Asking for files and folders, without a loop of the dialog's own."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget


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
        dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def pick_new(parent: QWidget, title: str, name: str, on_picked: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, lambda paths: on_picked(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog.setDirectory(documents)
    dialog.selectFile(name)
    dialog.open()


def _dialog(parent: QWidget, title: str, on_picked: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.filesSelected.connect(lambda names: on_picked([*map(Path, names)]))
    dialog.finished.connect(dialog.deleteLater)
    return dialog
