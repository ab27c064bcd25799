"""Opens a window's dialogs. Each is loaded when it is first wanted."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from inglenook.store.records import Attachment, Space
from inglenook.ui.bridge.engine_client import EngineClient

if TYPE_CHECKING:
    from inglenook.ui.spaces.page import SpaceDialog


class DialogOpener:
    def __init__(self, window: QWidget, client: EngineClient) -> None:
        self._window = window
        self._client = client
        self.persona = ""  # that of the chat on show, at which the Personas page opens
        self.show_file: Callable[[Attachment], None] = lambda _: None

    def open_space(self, space: Space) -> "SpaceDialog":
        from inglenook.ui.spaces.page import SpaceDialog

        dialog = SpaceDialog(self._window, self._client, space)
        dialog.file_wanted.connect(self.show_file)
        dialog.open()
        return dialog

    def open_models(self) -> None:
        from inglenook.ui.models.page import ModelsDialog

        ModelsDialog(self._window, self._client).open()

    def open_about(self) -> None:
        from inglenook.ui.dialogs.about import about

        about(self._window, self._client.home).open()

    def open_settings(self, group: str = "General") -> None:
        from inglenook.ui.settings.dialog import SettingsDialog

        SettingsDialog(self._window, self._client, group).open()

    def open_personas(self) -> None:
        from inglenook.ui.dialogs.personas import PersonasDialog

        PersonasDialog(self._window, self._client, self.persona).open()

    def open_memories(self) -> None:
        from inglenook.ui.dialogs.memories import MemoriesDialog

        MemoriesDialog(self._window, self._client).open()
