"""The slash commands of a chat."""

from collections.abc import Callable, Sequence

from inglenook.common.errors import InglenookError, Problem
from inglenook.common.translation import tr
from inglenook.composer.snapshot import AUTO, ContextEffort, Effort
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.dialog_opener import DialogOpener
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.composer.slash import Command
from inglenook.ui.widgets.choices import persona_label, value_words


def slash_commands(
    client: EngineClient,
    tasks: Tasks,
    conversation: Conversation,
    pane: ChatPane,
    dialogs: DialogOpener,
    new_chat: Callable[..., None],
    ask_side_question: Callable[[str], None],
    plan: Callable[[str], None],
    ask_each_file: Callable[[str], None],
    compare: Callable[[str], None],
) -> list[Command]:
    editor, controls, choose = (
        pane.composer.editor,
        pane.composer.controls,
        pane.composer.controls.choose,
    )

    def picker(
        name: str,
        about: str,
        choices: Callable[[], Sequence[str]],
        apply: Callable[[str], None],
        also: Sequence[str] = (),
    ) -> Command:
        def run(typed: str) -> None:
            for choice in (*choices(), *also):
                shown = (choice, value_words(choice), persona_label(choice))
                if typed.casefold() in (each.casefold() for each in shown):
                    apply(choice)
                    return
            tasks.on_problem(
                Problem(tr("/{name} takes one of: {names:list}.", name=name, names=list(choices())))
            )

        return Command(name, about, run, choices)

    def begin(question: str, *, temporary: bool) -> None:
        new_chat(temporary=temporary)
        editor.set_text(question)

    async def remember(fact: str) -> None:
        thread = conversation.current
        if not fact:
            dialogs.open_memories()
            return
        try:
            if not controls.memory.isChecked():
                raise InglenookError(tr("Memory is off here, so nothing is remembered."))
            await client.call(ENGINE.memories.remember, fact, thread.id)
        except InglenookError:
            editor.set_text(f"/remember {fact}")
            raise
        pane.notice.say(tr("Remembered."), tr("See all"), dialogs.open_memories, 6, calm=True)

    return [
        Command(
            "btw", tr("ask a side question that is not saved"), ask_side_question, takes_text=True
        ),
        picker(
            "model",
            tr("choose the model"),
            lambda: [AUTO, *(model.name for model in client.models)],
            lambda name: choose(model=name),
        ),
        picker(
            "effort",
            tr("how hard the model thinks"),
            lambda: list(controls.efforts()) or [Effort.AUTO],
            lambda name: choose(effort=controls.efforts().get(name) or Effort(name)),
            also=list(Effort),  # kept for the next model that has it
        ),
        picker(
            "context",
            tr("how soon a long chat is summarised"),
            lambda: list(ContextEffort),
            lambda name: choose(context_effort=ContextEffort(name)),
        ),
        picker(
            "persona",
            tr("choose this chat's persona"),
            lambda: [persona.name for persona in client.personas if not persona.fault],
            lambda name: conversation.change_thread(persona=name),
        ),
        Command(
            "remember",
            tr("keep a fact for other chats; alone, list them"),
            lambda fact: tasks.start(remember(fact)),
            takes_text=True,
        ),
        Command("plan", tr("split a request into steps first"), plan, takes_text=True),
        Command(
            "each", tr("make a table, with a row for each file"), ask_each_file, takes_text=True
        ),
        Command("compare", tr("ask two or three models side by side"), compare, takes_text=True),
        Command("new", tr("start a new chat"), lambda rest: begin(rest, temporary=False)),
        Command(
            "temporary",
            tr("start a chat that is never saved"),
            lambda rest: begin(rest, temporary=True),
        ),
    ]
