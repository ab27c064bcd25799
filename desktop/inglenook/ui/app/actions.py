"""Every command of the window, declared once. The menus and the shortcuts are made from this."""

import sys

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
    Action("new_chat", "File", "New chat", "Ctrl+N", lambda w: w.chat.new_chat()),
    Action(
        "new_temporary",
        "File",
        "New temporary chat",
        "Ctrl+Shift+N",
        lambda w: w.chat.new_chat(temporary=True),
    ),
    Action("new_space", "File", "New Space", "", lambda w: w.add_space()),
    Action(
        "space_files",
        "File",
        "Files and instructions of this Space…",
        "",
        lambda w: w.chat.pane.header.space.click(),
        lambda w: w.chat.current.space_id is not None,
        also="library project folder documents",
    ),
    Action("attach", "File", "Attach files…", "Ctrl+O", lambda w: w.chat.attaching.pick_files()),
    Action(
        "screenshot",
        "File",
        "Ask about the screen",
        "Ctrl+Shift+S",
        lambda w: w.chat.attaching.attach_screenshot(),
        also="take a screenshot capture region snip",
    ),
    Action("quick", "File", "Quick ask", "", lambda w: w.quick_wanted.emit()),
    Action(
        "import",
        "File",
        "Import chats…",
        "",
        lambda w: w.chat.transfers.pick_export(),
        also="ChatGPT Claude Open WebUI Ollama",
    ),
    Action(
        "skipped",
        "File",
        "What imports skipped",
        "",
        lambda w: w.chat.transfers.show_skipped(),
        lambda w: bool(w.chat.client.skipped),
        also="report",
    ),
    Action(
        "export_all",
        "File",
        "Export every chat…",
        "",
        lambda w: w.chat.transfers.export_all(),
        also="all chats Markdown",
    ),
    Action(
        "back_up",
        "File",
        "Back up everything…",
        "",
        lambda w: w.chat.transfers.back_up(),
        also="backup",
    ),
    Action("restore", "File", "Restore a backup…", "", lambda w: w.chat.transfers.pick_backup()),
    Action(
        "settings",
        "File",
        "Settings…",
        "Ctrl+,",
        lambda w: w.chat.dialogs.open_settings(),
        also="preferences appearance sync login tray",
    ),
    Action("help", "File", "Help", "F1", _open_help, also="guide manual"),
    Action(
        "about",
        "File",
        "About Inglenook",
        "",
        lambda w: w.chat.dialogs.open_about(),
        also="version licence license",
    ),
    Action("close", "File", "Close window", "Ctrl+W", lambda w: w.window().close()),
    Action("quit", "File", "Quit", "Ctrl+Q", lambda w: w.quit_wanted.emit()),
    Action(
        "stop",
        "Chat",
        "Stop",
        "Ctrl+.",
        lambda w: w.chat.sending.stop(),
        lambda w: w.chat.conversation.busy,
    ),
    Action(
        "again",
        "Chat",
        "Regenerate",
        "Ctrl+R",
        lambda w: w.chat.sending.regenerate(_last(w).message),
        _answered,
    ),
    Action(
        "edit",
        "Chat",
        "Edit last question",
        "Ctrl+E",
        _edit_last,
        _answered,
    ),
    Action(
        "copy",
        "Chat",
        "Copy last answer",
        "Ctrl+Shift+C",
        lambda w: copy_pieces(_last(w).pieces),
        _ends_in_answer,
    ),
    Action(
        "edit_answer",
        "Chat",
        "Edit last answer beside the chat",
        "Ctrl+Shift+E",
        lambda w: w.chat.texts.open_answer(_last(w).message),
        lambda w: _ends_in_answer(w) and bool(_last(w).message.content),
        "write text canvas document Word",
    ),
    Action(
        "continue",
        "Chat",
        "Continue the answer",
        "",
        lambda w: w.chat.sending.resume(_last(w).message),
        lambda w: _answered(w) and _last(w).message.can_continue,
    ),
    Action(
        "quote",
        "Chat",
        "Quote the selection",
        "Ctrl+'",
        lambda w: w.chat.pane.transcript.selection.quote(),
        lambda w: bool(w.chat.pane.transcript.selection.pieces),
    ),
    Action("dictate", "Chat", "Dictate", "Ctrl+D", lambda w: w.chat.sound.dictate()),
    Action(
        "talk",
        "Chat",
        "Start or end a spoken conversation",
        "Ctrl+T",
        lambda w: w.talk(),
        also="talk voice mode speak",
    ),
    Action(
        "read",
        "Chat",
        "Read last answer aloud",
        "Ctrl+L",
        lambda w: w.chat.sound.read_aloud(_last(w)),
        _ends_in_answer,
    ),
    Action(
        "side_question", "Chat", "Side question", "Ctrl+/", lambda w: w.chat.ask_side_question()
    ),
    Action(
        "find",
        "Chat",
        "Find in this chat",
        "Ctrl+F",
        lambda w: w.begin_finding(),
        lambda w: _stored(w) or w.chat.attachments.side is not None,
    ),
    Action(
        "export",
        "Chat",
        "Export this chat…",
        "",
        lambda w: w.chat.transfers.export([w.chat.current]),
        _stored,
        "PDF Word HTML Markdown save",
    ),
    Action(
        "print",
        "Chat",
        "Print…",
        "Ctrl+P",
        lambda w: w.chat.transfers.print(w.chat.current),
        _stored,
    ),
    Action("rename", "Chat", "Rename", "Ctrl+Shift+R", lambda w: w.rename_chat(), _stored),
    Action(
        "pin", "Chat", "Pin or unpin", "", lambda w: w.sidebar.chats.pin(w.chat.current), _stored
    ),
    Action(
        "archive",
        "Chat",
        "Archive or unarchive",
        "",
        lambda w: w.sidebar.chats.archive([w.chat.current.id], not w.chat.current.archived),
        lambda w: _stored(w) and not w.chat.current.temporary,
    ),
    Action(
        "undo",
        "Chat",
        "Undo the deletion",
        "Ctrl+Z",
        lambda w: w.chat.pane.undo.button.click(),
        lambda w: w.chat.pane.undo.isVisible(),
    ),
    Action(
        "delete",
        "Chat",
        "Delete this chat",
        "Ctrl+Shift+Backspace",
        lambda w: w.sidebar.chats.delete([w.chat.current]),
        _stored,
    ),
    Action("model", "Model", "Choose the model", f"{_CONTROL}+M", lambda w: w.choose_model()),
    Action("compare", "Model", "Compare models side by side", "", lambda w: w.chat.modes.compare()),
    Action(
        "context",
        "Model",
        "What the model will be sent…",
        "Ctrl+I",
        lambda w: w.chat.header.open_context(),
        lambda w: w.chat.pane.header.meter.isVisible(),
    ),
    Action(
        "chat_options",
        "Model",
        "Settings for this chat…",
        "",
        lambda w: w.chat.header.open_options(),
        also="system prompt temperature top-p seed longest answer",
    ),
    Action(
        "models",
        "Model",
        "Models…",
        "Ctrl+Shift+M",
        lambda w: w.chat.dialogs.open_models(),
        also="get pull download install remove GGUF",
    ),
    Action("personas", "Model", "Personas…", "", lambda w: w.chat.dialogs.open_personas()),
    Action(
        "memory",
        "Model",
        "Memory…",
        "",
        lambda w: w.chat.dialogs.open_memories(),
        also="about me custom instructions personalisation",
    ),
    Action("unload", "Model", "Unload the model", "", lambda w: w.chat.client.unload()),
    Action("search", "View", "Search chats", "Ctrl+K", lambda w: w.open_palette()),
    Action(
        "larger",
        "View",
        "Larger text",
        "Ctrl++; Ctrl+=",
        lambda w: w.chat.client.zoom(1),
        also="zoom in size",
    ),
    Action(
        "smaller",
        "View",
        "Smaller text",
        "Ctrl+-",
        lambda w: w.chat.client.zoom(-1),
        also="zoom out size",
    ),
    Action(
        "usual",
        "View",
        "Usual text size",
        "Ctrl+0",
        lambda w: w.chat.client.zoom(0),
        also="zoom reset",
    ),
    Action(
        "theme",
        "View",
        "Switch between light and dark",
        "",
        _switch_theme,
        also="theme mode appearance",
    ),
    Action(
        "earlier",
        "View",
        "Previous message",
        "Alt+Up",
        lambda w: w.chat.pane.transcript.step(-1),
        _stored,
    ),
    Action(
        "later",
        "View",
        "Next message",
        "Alt+Down",
        lambda w: w.chat.pane.transcript.step(1),
        _stored,
    ),
    Action(
        "first",
        "View",
        "Start of the chat",
        "Alt+Home; Ctrl+Home",
        lambda w: w.chat.tasks.start(w.chat.conversation.go_to_start()),
        _stored,
        "top first message",
    ),
    Action(
        "last",
        "View",
        "End of the chat",
        "Alt+End; Ctrl+End",
        lambda w: w.chat.pane.transcript.follow(),
        _stored,
        "bottom latest last message",
    ),
    Action("sidebar", "View", "Show or hide the sidebar", "Ctrl+B", lambda w: w.toggle_sidebar()),
    Action(
        "preview",
        "View",
        "Preview Markdown",
        "Ctrl+Shift+P",
        lambda w: w.chat.composer.show_preview.toggle(),
    ),
    Action(
        "focus",
        "View",
        "Go to the list, the message box or the open file",
        "F6",
        lambda w: w.switch_focus(),
    ),
    Action("menu", "View", "Open the menu", "F10", lambda w: w.open_menu()),
    Action("next", "View", "Next chat", f"{_CONTROL}+Tab", lambda w: w.step(1)),
    Action("previous", "View", "Previous chat", f"{_CONTROL}+Shift+Tab", lambda w: w.step(-1)),
    Action(
        "apart",
        "View",
        "Open in a new window",
        "",
        lambda w: w.window_wanted.emit(w.chat.current),
        _stored,
    ),
)
