"""What the button beside a problem does."""

from collections.abc import Callable
from dataclasses import dataclass

from inglenook.common.errors import Problem, Remedy
from inglenook.ui.chat.dialog_opener import DialogOpener
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.models.downloads import Downloads
from inglenook.ui.sound.system_settings import mend_sound


@dataclass(eq=False)
class Remedies:
    dialogs: DialogOpener
    downloads: Downloads
    actions: MessageActions
    retry: Callable[[], None]  # for trouble that belongs to no answer
    send_first_part: Callable[[], object]
    offer_recovery: Callable[[], None]
    closed: bool = False  # a download can outlast the window that asked for it

    def __post_init__(self) -> None:
        self.actions.mend_wanted.connect(self.apply)
        self.actions.attachments.mend_wanted.connect(self.apply)

    def apply(self, problem: Problem, retry: Callable[[], None] | None = None) -> None:
        then = retry and (lambda: None if self.closed else retry())
        match problem.remedy:
            case Remedy.RETRY | Remedy.WAIT | Remedy.START | Remedy.GO_ON | Remedy.CONTINUE:
                (retry or self.retry)()
            case Remedy.SPLIT:
                self.send_first_part()
            case Remedy.SETTINGS:
                self.dialogs.open_settings()
            case Remedy.SYNC_SETTINGS:
                self.dialogs.open_settings("Sync")
            case Remedy.PERSONAS:
                self.dialogs.open_personas()
            case Remedy.RECOVER:
                self.offer_recovery()
            case Remedy.GET_OLLAMA:
                self.downloads.ollama(then)
            case Remedy.UPDATE_OLLAMA:
                self.downloads.update_ollama(then)
            case Remedy.GET_MODEL:
                self.downloads.model(problem.model, then)
            case Remedy.GET_WHISPER:
                self.downloads.whisper(then)
            case Remedy.GET_VOICE | Remedy.ALLOW_MICROPHONE:
                mend_sound(problem.remedy)
