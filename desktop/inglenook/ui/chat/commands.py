"""The slash commands of a chat."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from inglenook.composer.snapshot import AUTO, ContextEffort, Effort
from inglenook.errors import Problem
from inglenook.ui.composer.slash import Command

if TYPE_CHECKING:
    from inglenook.ui.chat.controller import Chat


def slash_commands(chat: "Chat") -> list[Command]:
    session, choose = chat.session, chat.composer.controls.choose

    def picker(
        name: str, about: str, choices: Callable[[], Sequence[str]], apply: Callable[[str], None]
    ) -> Command:
        def run(typed: str) -> None:
            for choice in choices():
                if choice.casefold() == typed.casefold():
                    apply(choice)
                    return
            chat.complain(Problem(f"/{name} takes one of: {', '.join(choices())}."))

        return Command(name, about, run, choices)

    def new_chat(question: str, *, temporary: bool) -> None:
        chat.new_chat(temporary=temporary)
        chat.composer.editor.set_text(question)

    return [
        Command("btw", "ask a side question that is not saved", chat.ask_aside, takes_text=True),
        picker(
            "model",
            "choose the model",
            lambda: [AUTO, *(model.name for model in session.models)],
            lambda name: choose(model=name),
        ),
        picker(
            "effort",
            "how hard the model thinks",
            lambda: list(Effort),
            lambda name: choose(effort=Effort(name)),
        ),
        picker(
            "context",
            "how soon a long chat is summarised",
            lambda: list(ContextEffort),
            lambda name: choose(context_effort=ContextEffort(name)),
        ),
        picker(
            "persona",
            "choose this chat's persona",
            lambda: [persona.name for persona in session.personas if not persona.fault],
            lambda name: chat.change_thread(persona=name),
        ),
        Command("new", "start a new chat", lambda rest: new_chat(rest, temporary=False)),
        Command(
            "temporary",
            "start a chat that is never saved",
            lambda rest: new_chat(rest, temporary=True),
        ),
    ]
