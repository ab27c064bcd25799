from inglenook.engine import Engine
from inglenook.store.records import ChatOptions, Thread
from tests.support.chats import ask, texts

OPTIONS = ChatOptions("Talk like a pirate.", 0.2, 0.9, 7, 300)


async def test_they_hold_for_one_chat_over_its_persona_and_across_a_restart(ollama, home):
    async with Engine(home) as engine:
        await ask(engine, thread := Thread(options=OPTIONS), "Hello")
    async with Engine(home) as engine:
        await ask(engine, Thread(thread.id), "Again")
        await ask(engine, Thread(), "Another chat")
        engine.editor.change(thread.id, options=ChatOptions())
        await ask(engine, thread, "As before")
    first, again, other, cleared = ollama.questions
    for request in (first, again):
        assert texts(request)[0] == OPTIONS.system
        assert request["options"] == OPTIONS.sampling | {"num_ctx": 8192}
    for request in (other, cleared):
        assert ("helpful" in texts(request)[0], list(request["options"])) == (True, ["num_ctx"])
