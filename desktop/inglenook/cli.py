"""The one entry point. Each command's code is imported only when it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from inglenook import __version__
from inglenook.common.errors import file_error
from inglenook.common.logs import explain, start_logging
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.common.usage import translate_argparse
from inglenook.system.linux_libraries import check_window_can_open
from inglenook.system.win32 import use_utf8_in_pipes

COMMANDS = {
    "quick": tr("open the quick-ask bar"),
    "ask": tr("ask one question, and print the answer"),
    "extract": tr("write the same details from many files to one spreadsheet"),
    "transcribe": tr("print a recording's words"),
    "import": tr("take in chats from ChatGPT, Claude, Open WebUI or the Ollama app"),
    "export": tr("write every chat as Markdown with its attachments, or as Word"),
    "backup": tr("write everything to one file"),
    "restore": tr("put a backup in the place of the chats here"),
    "serve": tr("run the HTTP API, with no window"),
    "sync-server": tr("run the sync server, or manage its tokens"),
    "setup": tr("get Ollama and a model"),
    "doctor": tr("say what is missing and how to mend it"),
}


def _window_parser() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {name:13}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="inglenook",
        usage="%(prog)s [FILE ...]\n       %(prog)s COMMAND [-h] ...",
        description=tr(
            "Private, offline chat with local models. With no command, opens the window."
        ),
        epilog=f"{tr('commands:')}\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=tr("a file to attach"))
    parser.add_argument("--background", action="store_true", help=tr("start in the tray, if any"))
    parser.add_argument("--quit", action="store_true", help=tr("quit Inglenook, if it is running"))
    about = tr("show program's version number and exit")
    parser.add_argument(
        "--version", action="version", version=f"Inglenook {__version__}", help=about
    )
    parser.set_defaults(command=None)
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(tr("a port is a number from 0 to 65535"))
    return int(text)


def _command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="inglenook")
    commands = parser.add_subparsers(dest="command")
    quick, ask, extract, transcribe, import_, export, backup, restore, serve, sync, setup, _ = (
        commands.add_parser(n, description=about) for n, about in COMMANDS.items()
    )
    quick.add_argument("--capture", action="store_true", help=tr("begin with a part of the screen"))
    ask.add_argument(
        "prompt",
        nargs="?",
        default="",
        metavar="PROMPT",
        help=tr("the question; - reads it from stdin"),
    )
    ask.add_argument("--model", metavar="M", help=tr("an installed model, or auto"))
    ask.add_argument("--persona", metavar="P", help=tr("such as concise or friendly"))
    ask.add_argument(
        "--attach",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help=tr("may be repeated"),
    )
    where = ask.add_mutually_exclusive_group()
    where.add_argument("--thread", metavar="ID", help=tr("continue this chat"))
    where.add_argument("--space", metavar="NAME", help=tr("ask in this Space, with its files"))
    ask.add_argument(
        "--tools",
        action="append",
        default=[],
        metavar="NAME",
        help=tr("turn this MCP server on, and allow its calls; may be repeated"),
    )
    ask.add_argument("--plan", action="store_true", help=tr("split the request into steps first"))
    ask.add_argument(
        "--json", action="store_true", help=tr("print thread, model and reply as JSON")
    )
    extract.add_argument("files", nargs="*", type=Path, metavar="FILE_OR_FOLDER")
    extract.add_argument(
        "--column",
        dest="columns",
        action="append",
        nargs="+",
        required=True,
        metavar="NAME",
        help=tr("what to take from each file; may be repeated"),
    )
    extract.add_argument("--model", metavar="M", help=tr("an installed model, or auto"))
    extract.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=tr("a .csv or .xlsx")
    )
    transcribe.add_argument("file", type=Path, metavar="FILE")
    layout = transcribe.add_mutually_exclusive_group()
    layout.add_argument(
        "--timestamps", action="store_true", help=tr("begin each line with its time")
    )
    layout.add_argument(
        "--format", choices=("txt", "srt", "vtt"), help=tr("paragraphs, or subtitles")
    )
    import_.add_argument("files", nargs="+", type=Path, metavar="FILE")
    export.add_argument("folder", type=Path, metavar="FOLDER")
    export.add_argument("--thread", metavar="ID", help=tr("this chat alone"))
    export.add_argument(
        "--format", choices=("md", "docx"), default="md", help=tr("Markdown or Word")
    )
    backup.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help=tr("by default the latest automatic backup"),
    )
    for server, port in ((serve, None), (sync, 3001)):
        server.add_argument("--host", default="127.0.0.1", metavar="H")
        server.add_argument("--port", type=_port, default=port, metavar="N")
    sync.add_argument("--database", metavar="PLACE", help=tr("a file, or a postgresql:// URL"))
    tokens = sync.add_mutually_exclusive_group()
    tokens.add_argument("--issue", metavar="USER", help=tr("print a new token for this user"))
    tokens.add_argument(
        "--revoke", metavar="USER_OR_TOKEN", help=tr("a user's tokens, or one token")
    )
    which = setup.add_mutually_exclusive_group()
    which.add_argument("--starter", action="store_true", help=tr("get tiny models to try"))
    which.add_argument("--whisper", action="store_true", help=tr("get the speech model"))
    which.add_argument("--update-ollama", action="store_true", help=tr("get the newest Ollama"))
    which.add_argument("--model", metavar="M", help=tr("get this model from Ollama's library"))
    which.add_argument(
        "--gguf", nargs="+", type=Path, metavar="FILE", help=tr("a model's file, and its projector")
    )
    setup.add_argument(
        "--if-needed", action="store_true", help=tr("get nothing if a chat model is installed")
    )
    return parser


def _take_files_from_columns(parser: argparse.ArgumentParser, given: argparse.Namespace) -> None:
    """In `--column date receipts`, argparse takes the folder for a second column."""
    last, is_unclear = given.columns[-1], not given.files
    while is_unclear and len(last) > 1 and os.path.exists(last[-1]):  # noqa: PTH110  (it never raises)
        given.files.insert(0, Path(last.pop()))
    given.columns = [name for names in given.columns for name in names]
    if not given.files:
        parser.error(tr("name a FILE_OR_FOLDER that exists"))


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words == ["--hold-tables"]:  # how the app starts the process that runs SQL
        from inglenook.tools.tables.program import hold_tables

        return hold_tables()
    use_utf8_in_pipes()
    translate_argparse()
    parser = _command_parser() if words and words[0] in COMMANDS else _window_parser()
    arguments = parser.parse_args(words)
    if arguments.command == "extract":
        _take_files_from_columns(parser, arguments)
    if arguments.command == "ask" and not (arguments.prompt.strip() or arguments.attach):
        parser.error(tr("PROMPT is empty"))
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        print("inglenook:", tr("interrupted"), file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:  # noqa: BLE001  (one line for the user; a bug is logged)
        from inglenook.commands.advice import with_advice

        print(f"inglenook: {with_advice(explain(error))}", file=sys.stderr)
    return 1


def _run(arguments: argparse.Namespace) -> int:
    home = Home.locate()
    try:
        home.create()
        start_logging(home)
    except OSError as error:
        raise file_error(tr("Could not use the folder {root}", root=home.root), error) from error
    if arguments.command in (None, "quick"):
        gc.disable()  # until the app has loaded, which makes much and frees little
        check_window_can_open()
        from inglenook.ui.app.instance import LaunchRequest
        from inglenook.ui.app.launch import run_window

        if arguments.command:
            return run_window(home, LaunchRequest(quick=True, capture=arguments.capture))
        files, background = tuple(arguments.files), arguments.background
        return run_window(home, LaunchRequest(files, background=background, quit=arguments.quit))

    import asyncio

    from inglenook.store.settings import read_settings

    if arguments.command not in ("doctor", "sync-server") and (
        fault := read_settings(home.settings)[1]
    ):
        print(f"inglenook: {fault}", file=sys.stderr)
    name = {"import": "import_chats"}.get(arguments.command, arguments.command.replace("-", "_"))
    command = import_module(f"inglenook.commands.{name}")
    return int(asyncio.run(command.run(home, arguments)))
