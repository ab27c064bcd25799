"""/plan and /compare in the window."""

import pytest

from inglenook.store.records import Status
from inglenook.ui.transcript.answer_row import AnswerRow
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held
from tests.support.plans import script_plan


@pytest.fixture
def three(ollama, unlaunched):
    ollama.models = {name: spec() for name in ("a:8b", "b:8b", "c:8b")}
    ollama.helper = lambda _: Reply(["?"])
    return unlaunched.launch()


def compared(app, ollama, *replies):
    ollama.replies += replies
    app.submit("/compare Name a tree")
    bar = app.chat.modes.next_question
    app.click(bar.pickers[2])
    app.choose("c:8b")
    assert [picker.label for picker in bar.pickers] == ["a:8b", "b:8b", "c:8b"]
    app.press("Return")
    app.wait(lambda: len(app.messages) == 2 and bar.isHidden())


def words(app):
    return sorted(card.answer.text.toPlainText() for card in app.row(1).cards)


def test_answers_show_in_columns_or_stacked_and_the_picked_one_goes_on(three, ollama):
    app = three
    compared(app, ollama, Reply(["Ash"]), Reply(["Elm"]), last := held("Oak"))
    app.wait(lambda: words(app) == ["Ash", "Elm", "Oak"])
    assert app.chat.conversation.busy
    last.gate.set()
    app.wait(lambda: not app.chat.conversation.busy)
    app.restart()
    app.frame.resize(1300, 700)
    app.wait(lambda: len({card.y() for card in app.row(1).cards}) == 1)
    assert [card.speed.text() for card in app.row(1).cards] == ["40 tokens/s"] * 3
    app.frame.resize(520, 700)
    app.wait(lambda: len({card.x() for card in app.row(1).cards}) == 1)

    picked = app.row(1).cards[1].answer.item.message
    app.click(app.row(1).cards[1].pick)
    app.wait(lambda: app.messages[1] == picked)
    assert app.ask("Why?").model == "b:8b"
    assert ollama.questions[-1]["messages"][-2]["content"] == picked.content
    assert type(app.row(1)) is AnswerRow
    assert app.row(1).footer.branches.count.text() == "2 / 3"


def test_esc_stops_every_answer(three, ollama):
    compared(three, ollama, held("Ash"), held("Elm"), held("Oak"))
    three.wait(lambda: "Ash" in words(three))
    three.press("Escape")
    three.wait(lambda: not three.chat.conversation.busy)
    assert [card.speed.text() for card in three.row(1).cards] == ["Stopped"] * 3
    ollama.replies.clear()
    ollama.replies.append(Reply(["Yew"]))
    (*_, unasked) = (card for card in three.row(1).cards if card.again.isVisible())
    model = unasked.answer.item.message.model
    three.click(unasked.again)
    three.wait(lambda: (three.messages[1].model, three.messages[1].content) == (model, "Yew"))


def test_with_one_model_it_says_what_is_missing_and_keeps_the_question(app):
    app.submit("/compare Name a tree")
    assert app.notice == "Get a second model, to compare two."
    assert app.composer.draft.text == "Name a tree"


def test_a_plans_steps_show_live_with_their_model_and_time(app, ollama, tmp_path):
    (path := tmp_path / "lease.txt").write_text(
        "The tenant keeps the hall clear. " * 30 + "Rent is 900."
    )
    note, steps = held("900"), [("read", "lease.txt", "the rent"), ("calculate", "", "a year's")]
    script_plan(ollama, *steps, calls=[{"expression": "900 * 12"}], notes=lambda _: note)
    app.drop(path)
    app.submit("/plan What is a year's rent?")

    def shown():
        views = [view for view in app.row(1).parts if getattr(view, "note", None)]
        return [(view.button.icon_name, view.note.text()) for view in views]

    app.wait(lambda: len(app.messages) == 2 and len(shown()) == 3)
    assert shown()[1:] == [("play", "chat:8b"), ("clock", "chat:8b")]
    note.gate.set()
    assert app.answer().status is Status.DONE
    assert all(icon == "check" and cost.endswith(" s") for icon, cost in shown())
    assert app.messages[0].content == "What is a year's rent?"
    assert not app.ask("Thanks").is_planned
