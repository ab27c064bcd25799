"""Every command of the window, declared once. The menus and the shortcuts are made from this."""

import sys

from inglenook.common.translation import tr, tr_as
from inglenook.store.records import Role, Status
from inglenook.ui.app.main_window import MainWindow
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.palette.commands import Action
from inglenook.ui.transcript.clipboard import copy_pieces
from inglenook.ui.transcript.rows import Item

# On a Mac, Qt's Ctrl is Command, which the system keeps for itself with Tab and M.
_CONTROL = "Meta" if sys.platform == "darwin" else "Ctrl"


def _stored(window: MainWindow) -> bool:
    return window.chat.current.leaf_id is not None


def _answered(window: MainWindow) -> bool:
    return window.chat.conversation.last is not None and not window.chat.conversation.busy


def _ends_in_answer(window: MainWindow) -> bool:
    return _answered(window) and _last(window).message.role is Role.ASSISTANT


def _switch_theme(window: MainWindow) -> None:
    other = "light" if theme.colours() is theme.DARK else "dark"
    window.chat.client.run(ENGINE.change_settings, {"theme": other})


def _open_help(window: MainWindow) -> None:
    from inglenook.ui.dialogs.help import HelpDialog

    HelpDialog(window.frame, window.chat.client).open()


def _last(window: MainWindow) -> Item:
    assert window.chat.conversation.last
    return window.chat.conversation.last


def _edit_last(window: MainWindow) -> None:
    messages = (item.message for item in reversed(window.chat.conversation.items))
    asked = (m for m in messages if m.role is Role.USER and m.status is not Status.DELETED)
    if question := next(asked, None):
        window.chat.modes.edit(question)


ACTIONS: tuple[Action[MainWindow], ...] = (
    Action("new_chat", tr("File"), tr("New chat"), "Ctrl+N", lambda w: w.chat.new_chat()),
    Action(
        "new_temporary",
        tr("File"),
        tr("New temporary chat"),
        "Ctrl+Shift+N",
        lambda w: w.chat.new_chat(temporary=True),
    ),
    Action("new_space", tr("File"), tr("New Space"), "", lambda w: w.add_space()),
    Action(
        "space_files",
        tr("File"),
        tr("Files and instructions of this Space…"),
        "",
        lambda w: w.chat.pane.header.space.click(),
        lambda w: w.chat.current.space_id is not None,
        also=tr_as("other words to find a command by", "library project folder documents"),
    ),
    Action(
        "attach", tr("File"), tr("Attach files…"), "Ctrl+O", lambda w: w.chat.attaching.pick_files()
    ),
    Action(
        "screenshot",
        tr("File"),
        tr("Ask about the screen"),
        "Ctrl+Shift+S",
        lambda w: w.chat.attaching.attach_screenshot(),
        also=tr_as("other words to find a command by", "take a screenshot capture region snip"),
    ),
    Action("quick", tr("File"), tr("Quick ask"), "", lambda w: w.quick_wanted.emit()),
    Action(
        "import",
        tr("File"),
        tr("Import chats…"),
        "",
        lambda w: w.chat.transfers.pick_export(),
        also="ChatGPT Claude Open WebUI Ollama",
    ),
    Action(
        "skipped",
        tr("File"),
        tr("What imports skipped"),
        "",
        lambda w: w.chat.transfers.show_skipped(),
        lambda w: bool(w.chat.client.skipped),
        also=tr_as("other words to find a command by", "report"),
    ),
    Action(
        "export_all",
        tr("File"),
        tr("Export every chat…"),
        "",
        lambda w: w.chat.transfers.export_all(),
        also=tr_as("other words to find a command by", "all chats Markdown"),
    ),
    Action(
        "back_up",
        tr("File"),
        tr("Back up everything…"),
        "",
        lambda w: w.chat.transfers.back_up(),
        also=tr_as("other words to find a command by", "backup"),
    ),
    Action(
        "restore", tr("File"), tr("Restore a backup…"), "", lambda w: w.chat.transfers.pick_backup()
    ),
    Action(
        "settings",
        tr("File"),
        tr("Settings…"),
        "Ctrl+,",
        lambda w: w.chat.dialogs.open_settings(),
        also=tr_as(
            "other words to find a command by", "preferences appearance language sync login tray"
        ),
    ),
    Action(
        "help",
        tr("File"),
        tr("Help"),
        "F1",
        _open_help,
        also=tr_as("other words to find a command by", "guide manual"),
    ),
    Action(
        "about",
        tr("File"),
        tr("About Inglenook"),
        "",
        lambda w: w.chat.dialogs.open_about(),
        also=tr_as("other words to find a command by", "version licence license"),
    ),
    Action("close", tr("File"), tr("Close window"), "Ctrl+W", lambda w: w.window().close()),
    Action("quit", tr("File"), tr("Quit"), "Ctrl+Q", lambda w: w.quit_wanted.emit()),
    Action(
        "stop",
        tr("Chat"),
        tr("Stop"),
        "Ctrl+.",
        lambda w: w.chat.sending.stop(),
        lambda w: w.chat.conversation.busy,
    ),
    Action(
        "again",
        tr("Chat"),
        tr("Regenerate"),
        "Ctrl+R",
        lambda w: w.chat.sending.regenerate(_last(w).message),
        _answered,
    ),
    Action(
        "edit",
        tr("Chat"),
        tr("Edit last question"),
        "Ctrl+E",
        _edit_last,
        _answered,
    ),
    Action(
        "copy",
        tr("Chat"),
        tr("Copy last answer"),
        "Ctrl+Shift+C",
        lambda w: copy_pieces(_last(w).pieces),
        _ends_in_answer,
    ),
    Action(
        "edit_answer",
        tr("Chat"),
        tr("Edit last answer beside the chat"),
        "Ctrl+Shift+E",
        lambda w: w.chat.texts.open_answer(_last(w).message),
        lambda w: _ends_in_answer(w) and bool(_last(w).message.content),
        tr_as("other words to find a command by", "write text canvas document Word"),
    ),
    Action(
        "continue",
        tr("Chat"),
        tr("Continue the answer"),
        "",
        lambda w: w.chat.sending.resume(_last(w).message),
        lambda w: _answered(w) and _last(w).message.can_continue,
    ),
    Action(
        "quote",
        tr("Chat"),
        tr("Quote the selection"),
        "Ctrl+'",
        lambda w: w.chat.pane.transcript.selection.quote(),
        lambda w: bool(w.chat.pane.transcript.selection.pieces),
    ),
    Action("dictate", tr("Chat"), tr("Dictate"), "Ctrl+D", lambda w: w.chat.sound.dictate()),
    Action(
        "talk",
        tr("Chat"),
        tr("Start or end a spoken conversation"),
        "Ctrl+T",
        lambda w: w.talk(),
        also=tr_as("other words to find a command by", "talk voice mode speak"),
    ),
    Action(
        "read",
        tr("Chat"),
        tr("Read last answer aloud"),
        "Ctrl+L",
        lambda w: w.chat.sound.read_aloud(_last(w)),
        _ends_in_answer,
    ),
    Action(
        "side_question",
        tr("Chat"),
        tr("Side question"),
        "Ctrl+/",
        lambda w: w.chat.ask_side_question(),
    ),
    Action(
        "find",
        tr("Chat"),
        tr("Find in this chat"),
        "Ctrl+F",
        lambda w: w.begin_finding(),
        lambda w: _stored(w) or w.chat.attachments.side is not None,
    ),
    Action(
        "export",
        tr("Chat"),
        tr("Export this chat…"),
        "",
        lambda w: w.chat.transfers.export([w.chat.current]),
        _stored,
        tr_as("other words to find a command by", "PDF Word HTML Markdown save"),
    ),
    Action(
        "print",
        tr("Chat"),
        tr("Print…"),
        "Ctrl+P",
        lambda w: w.chat.transfers.print(w.chat.current),
        _stored,
    ),
    Action("rename", tr("Chat"), tr("Rename"), "Ctrl+Shift+R", lambda w: w.rename_chat(), _stored),
    Action(
        "pin",
        tr("Chat"),
        tr("Pin or unpin"),
        "",
        lambda w: w.sidebar.chats.pin(w.chat.current),
        _stored,
    ),
    Action(
        "archive",
        tr("Chat"),
        tr("Archive or unarchive"),
        "",
        lambda w: w.sidebar.chats.archive([w.chat.current.id], not w.chat.current.archived),
        lambda w: _stored(w) and not w.chat.current.temporary,
    ),
    Action(
        "undo",
        tr("Chat"),
        tr("Undo the deletion"),
        "Ctrl+Z",
        lambda w: w.chat.pane.undo.button.click(),
        lambda w: w.chat.pane.undo.isVisible(),
    ),
    Action(
        "delete",
        tr("Chat"),
        tr("Delete this chat"),
        "Ctrl+Shift+Backspace",
        lambda w: w.sidebar.chats.delete([w.chat.current]),
        _stored,
    ),
    Action(
        "model", tr("Model"), tr("Choose the model"), f"{_CONTROL}+M", lambda w: w.choose_model()
    ),
    Action(
        "compare",
        tr("Model"),
        tr("Compare models side by side"),
        "",
        lambda w: w.chat.modes.compare(),
    ),
    Action(
        "context",
        tr("Model"),
        tr("What the model will be sent…"),
        "Ctrl+I",
        lambda w: w.chat.header.open_context(),
        lambda w: w.chat.pane.header.meter.isVisible(),
    ),
    Action(
        "chat_options",
        tr("Model"),
        tr("Settings for this chat…"),
        "",
        lambda w: w.chat.header.open_options(),
        also=tr_as(
            "other words to find a command by",
            "system prompt temperature top-p seed longest answer",
        ),
    ),
    Action(
        "models",
        tr("Model"),
        tr("Models…"),
        "Ctrl+Shift+M",
        lambda w: w.chat.dialogs.open_models(),
        also=tr_as("other words to find a command by", "get pull download install remove GGUF"),
    ),
    Action("personas", tr("Model"), tr("Personas…"), "", lambda w: w.chat.dialogs.open_personas()),
    Action(
        "memory",
        tr("Model"),
        tr("Memory…"),
        "",
        lambda w: w.chat.dialogs.open_memories(),
        also=tr_as(
            "other words to find a command by", "about me custom instructions personalisation"
        ),
    ),
    Action("unload", tr("Model"), tr("Unload the model"), "", lambda w: w.chat.client.unload()),
    Action("search", tr("View"), tr("Search chats"), "Ctrl+K", lambda w: w.open_palette()),
    Action(
        "larger",
        tr("View"),
        tr("Larger text"),
        "Ctrl++; Ctrl+=",
        lambda w: w.chat.client.zoom(1),
        also=tr_as("other words to find a command by", "zoom in size"),
    ),
    Action(
        "smaller",
        tr("View"),
        tr("Smaller text"),
        "Ctrl+-",
        lambda w: w.chat.client.zoom(-1),
        also=tr_as("other words to find a command by", "zoom out size"),
    ),
    Action(
        "usual",
        tr("View"),
        tr("Usual text size"),
        "Ctrl+0",
        lambda w: w.chat.client.zoom(0),
        also=tr_as("other words to find a command by", "zoom reset"),
    ),
    Action(
        "theme",
        tr("View"),
        tr("Switch between light and dark"),
        "",
        _switch_theme,
        also=tr_as("other words to find a command by", "theme mode appearance"),
    ),
    Action(
        "earlier",
        tr("View"),
        tr("Previous message"),
        "Alt+Up",
        lambda w: w.chat.pane.transcript.step(-1),
        _stored,
    ),
    Action(
        "later",
        tr("View"),
        tr("Next message"),
        "Alt+Down",
        lambda w: w.chat.pane.transcript.step(1),
        _stored,
    ),
    Action(
        "first",
        tr("View"),
        tr("Start of the chat"),
        "Alt+Home; Ctrl+Home",
        lambda w: w.chat.tasks.start(w.chat.conversation.go_to_start()),
        _stored,
        tr_as("other words to find a command by", "top first message"),
    ),
    Action(
        "last",
        tr("View"),
        tr("End of the chat"),
        "Alt+End; Ctrl+End",
        lambda w: w.chat.pane.transcript.follow(),
        _stored,
        tr_as("other words to find a command by", "bottom latest last message"),
    ),
    Action(
        "sidebar",
        tr("View"),
        tr("Show or hide the sidebar"),
        "Ctrl+B",
        lambda w: w.toggle_sidebar(),
    ),
    Action(
        "preview",
        tr("View"),
        tr("Preview Markdown"),
        "Ctrl+Shift+P",
        lambda w: w.chat.composer.show_preview.toggle(),
    ),
    Action(
        "focus",
        tr("View"),
        tr("Go to the list, the message box or the open file"),
        "F6",
        lambda w: w.switch_focus(),
    ),
    Action("menu", tr("View"), tr("Open the menu"), "F10", lambda w: w.open_menu()),
    Action("next", tr("View"), tr("Next chat"), f"{_CONTROL}+Tab", lambda w: w.step(1)),
    Action(
        "previous", tr("View"), tr("Previous chat"), f"{_CONTROL}+Shift+Tab", lambda w: w.step(-1)
    ),
    Action(
        "apart",
        tr("View"),
        tr("Open in a new window"),
        "",
        lambda w: w.window_wanted.emit(w.chat.current),
        _stored,
    ),
)
