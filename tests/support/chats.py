"""Short ways to make and continue chats in an engine."""

import re

from inglenook.answering.intent import questions
from inglenook.answering.intent.facts import facts_in
from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.edited_texts import Editor
from inglenook.chats.updates import Decision
from inglenook.common.intent import Job
from inglenook.common.progress import Wait
from inglenook.composer.snapshot import Snapshot
from inglenook.intents.classifier import by_letters
from inglenook.markdown.round_trip import from_markdown
from inglenook.store.parts import Step, Text, Thinking, text_parts
from inglenook.store.records import Draft, Message, Role, Thread


def start(engine, thread, text, *attachments, **settings):
    leaf_id = engine.threads.latest(thread).leaf_id
    return engine.runner.send(thread, leaf_id, Draft(text, attachments), Snapshot(**settings))


async def ask(engine, thread, text, *attachments, **settings):
    """One turn, and the helper work after it."""
    answer = await start(engine, thread, text, *attachments, **settings)
    await engine.runner.idle_work.finish()
    return answer


async def ask_at_length(engine, thread, text, *attachments, **settings):
    """As `ask`, with a yes to any long work."""
    options = TurnOptions(caller=Caller(decide=lambda _: Decision.ONCE))
    leaf_id, draft = engine.threads.latest(thread).leaf_id, Draft(text, attachments)
    return await engine.runner.send(thread, leaf_id, draft, Snapshot(**settings), options=options)


def seed(engine, texts, thread=None, model=""):
    """A stored thread of questions and answers in turn."""
    thread = engine.threads.latest(thread or Thread())
    messages, parent_id = [], thread.leaf_id
    for number, text in enumerate(texts):
        role = Role.ASSISTANT if number % 2 else Role.USER
        by = model * (number % 2)
        messages.append(Message(thread.id, parent_id, role, text_parts(text), model=by))
        parent_id = messages[-1].id
    return engine.editor.append(thread, messages)


def branch(engine, thread):
    thread = engine.threads.latest(thread)
    return [entry.message for entry in engine.threads.page(thread.id, thread.leaf_id, 100_000)]


def texts(request):
    return [message["content"] for message in request["messages"]]


def undated(text):
    return re.sub(r"\(Today is [^\n]*\n\n", "", text)


def steps(answer):
    return tuple(part for part in answer.parts if isinstance(part, Step))


def thinking(answer):
    return "".join(part.text for part in answer.parts if isinstance(part, Thinking))


def intent_of(question):
    """By its letters."""
    return questions.intent_of(Draft(question).as_question("", None), by_letters([question])[0])


def wants_calculator(question):
    return Job.CALCULATE in intent_of(question).jobs


async def learn(engine, question):
    engine.memories.learn(question, await facts_in(question.content, engine.understanding.classify))


async def recall(engine, question, embedder=None):
    intent = await engine.understanding.of(Draft(question).as_question("", None))
    return await engine.memories.recall(question, intent, embedder, Wait())


async def correct(engine, answer, text):
    """As a click on a doubt does."""
    stored = engine.threads.store_of(answer.thread_id).messages.get(answer.id)
    await engine.messages.change_text(answer, 0, stored.parts[0], Text(text))


async def edit_text(engine, answer, markdown):
    """Opens it beside the chat, and types."""
    editor = Editor(await engine.edited_texts.of_answer(answer))
    engine.edited_texts.save(editor, from_markdown(markdown))
    return editor
