import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.answering.intent.facts import facts_in
from inglenook.common.intent import Intent, Job
from inglenook.common.progress import Wait
from inglenook.composer.snapshot import Snapshot
from inglenook.gateway.calls.queue import Ticket
from inglenook.memory.events import Forgotten, Reviewed
from inglenook.search.passages import excerpts_of
from inglenook.store.records import Attachment, Draft, Kind, Thread, new_id
from tests.benchmarks import conversations_recalled
from tests.support import chats, files_holding
from tests.support.chats import ask, branch, seed, steps, texts

FACTS = [
    "My dog is called Biscuit.",
    "I am allergic to peanuts.",
    "My sister Maria lives in Lisbon.",
    "I drive a blue Toyota.",
]

ARTICLE = (
    "The council has approved a new bridge. Work is to begin in spring, and the road will be shut "
    'for a year. "I am delighted," the mayor said. Traders are worried about the loss of parking. '
) * 3
TRACEBACK = """Traceback (most recent call last):
  File "app.py", line 3, in <module>
    print(total is not None)
ValueError: the list is empty and has no total"""


async def tell(engine, text):
    await chats.learn(engine, branch(engine, seed(engine, [text]))[0])


async def recalled(engine, question):
    return [memory.text for memory in await chats.recall(engine, question)]


def remembered(engine):
    return [memory.text for memory in engine.threads.disk.memories.newest(100)]


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("Hi, I live in Porto. What should I cook?", ["Hi, I live in Porto."]),
        ("Remember that the gate code is 4711", []),
        ("My dentist is Dr. Okafor. Write her a note.", ["My dentist is Dr. Okafor."]),
        ("我的狗叫饼干。它好吗？", ["我的狗叫饼干。"]),
        ("I'm vegan. Recommend a good book", ["I'm vegan."]),
        ("I am allergic to peanuts, what can I cook?", ["I am allergic to peanuts"]),
        ("This year I moved to the U.S. for work.", ["This year I moved to the U.S. for work."]),
        ("My cat is called Jo. Plan a party for her.", ["My cat is called Jo."]),
        ("Will is my brother; he lives in Leeds.", ["Will is my brother; he lives in Leeds."]),
        ("Transcribe this recording", []),
        ("what is the capital of France", []),
        ("Fix this:\n```\nthe code is here\n```", []),
        ("Someone else wrote this. " * 100, []),
        ("Write to the landlord, our rent is 900 now", ["our rent is 900 now"]),
        ("Pretend I am a pirate.", []),
        ("Draw a mermaid flowchart for making tea. Work out 15% of 80.", []),
        ("Draft a letter to my landlord Mr Hale in Leeds.", []),
        ("Which cost more?\nItem\tDate\tCost\nHeater\t4 Dec\t£45.00", []),
        ("Item,Date,Cost\nHeater,4 Dec,45\n| Gas bill | 9 Dec | 30 |", []),
        ("The rent is 1,250,000 yen.", ["The rent is 1,250,000 yen."]),
        ("That is wrong. Too formal. Thanks anyway.", []),
        ("Wir heiraten am 3. Mai in Kassel.", ["Wir heiraten am 3. Mai in Kassel."]),
        (f"I teach history. Summarise this: {ARTICLE}", ["I teach history."]),
        (f"{ARTICLE}\n\nWhat do you make of it?", []),
        (f"{ARTICLE}\n\nI live on that street. Should I worry?", ["I live on that street."]),
        ("Proofread this:\nI was born in Oslo. My father was a pilot.", []),
        ("I was born in Oslo. My father was a pilot.\n\nTranslate the above.", []),
        ("My aunt wrote:\nI have sold my house.", []),
        ("How do I reply?\n\nDear Sam,\nI am your new landlord.", []),
        (f"I use Debian at work.\n{TRACEBACK}", ["I use Debian at work."]),
        ("TypeError: x is not a function\n    at main (app.js:3:9)", []),
        ("2026-01-02 10:00:01 ERROR the disk is full", []),
        ("I changed my password. It is tulip. I like tea.", ["I like tea."]),
        ("I keep losing my house keys.", ["I keep losing my house keys."]),
        ("My phone number is +44 7700 900123.", ["My phone number is +44 7700 900123."]),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_only_the_users_own_statements_are_kept(engine, message, facts):
    assert await facts_in(message, engine.understanding.classify) == facts


@given(st.text("ab \n", max_size=300), st.integers(5, 50))
def test_passages_lose_no_word(text, length):
    joined = "".join(
        excerpt.text for excerpt in excerpts_of(Attachment("", "x", Kind.TEXT, 0), text, length)
    )
    assert "".join(joined.split()) == "".join(text.split())


async def test_with_real_embeddings_meaning_is_recalled_and_the_unrelated_is_not(real_engine):
    await real_engine.gateway.refresh()
    for fact in FACTS:
        await tell(real_engine, fact)
    embedder = real_engine.gateway.embedder(Ticket())
    expected = {
        "What is my puppy's name?": FACTS[:1],
        "Do I have any food allergies?": FACTS[1:2],
        "What colour is my car?": FACTS[3:],
        "What is the capital of France?": [],
        "How do I reverse a string in Python?": [],
    }
    for question, facts in expected.items():
        found = await chats.recall(real_engine, question, embedder)
        assert [memory.text for memory in found[:1]] == facts, question


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        (FACTS[0], "What's my dog's name?"),
        ("My café opens at nine.", 'When does the "CAFE" AND ( open?'),
        ("我的狗叫饼干。", "我的狗叫什么？"),
    ],
)
async def test_without_an_embedding_model_words_alone_recall(engine, ollama, fact, question):
    await ask(engine, Thread(), fact)
    answer = await ask(engine, thread := Thread(), question)
    assert (steps(answer)[0].title, steps(answer)[0].detail.splitlines()[0]) == (
        "Used 1 memory",
        fact,
    )
    assert fact in texts(ollama.questions[1])[-1]
    assert steps(await ask(engine, thread, "How far is the moon?")) == ()
    assert ollama.questions[2]["messages"][:2] == ollama.questions[1]["messages"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What do I pay for 17 pens at 2.35 euros?", []),
        ("I have 900 euros and spend 120. How much is left?", []),
        ("My rent goes up by 5% for 2 years. What is my rent then?", [1]),
    ],
)
async def test_a_sum_with_its_own_figures_gets_none_from_another(real_engine, question, expected):
    facts = ["I have 1450 euros and spend 389.", "My rent is 1240 euros."]
    await real_engine.gateway.refresh()
    for fact in facts:
        real_engine.memories.remember(fact, None)
    intent = Intent(jobs=frozenset([Job.CALCULATE]), is_personal=True)
    embedder = real_engine.gateway.embedder(Ticket())
    found = await real_engine.memories.recall(question, intent, embedder, Wait())
    assert [facts.index(memory.text) for memory in found] == expected


async def test_off_temporary_and_side_questions_neither_read_nor_write(engine, ollama):
    await ask(engine, Thread(), FACTS[0])
    both = f"{FACTS[1]} What is my dog called?"
    await ask(engine, Thread(), both, memory=False)
    await ask(engine, Thread(new_id(temporary=True)), both)
    await engine.runner.send(
        Thread(new_id(temporary=True)), None, Draft(both), Snapshot(), side_question_of=Thread()
    )
    assert "Biscuit" not in str(ollama.questions[1:])
    assert remembered(engine) == FACTS[:1]


async def test_deleting_a_chat_deletes_what_was_learnt_from_it(engine, home):
    await ask(engine, thread := Thread(), "My pet is a zebra.")
    engine.memories.remember("The zebra bites.", thread.id)
    assert len(await chats.recall(engine, "zebra")) == 2
    await engine.trash.put(thread.id)
    assert await chats.recall(engine, "zebra") == []
    engine.trash.restore(thread.id)
    assert len(remembered(engine)) == 2
    await engine.trash.erase(thread.id)
    assert (remembered(engine), files_holding(home.root, "zebra")) == ([], [])


@pytest.mark.parametrize(
    "secret",
    [
        "My wifi password is tulip.",
        "my password for the bank is correct horse battery",
        "Remember that my PIN is 4821",
        "My pw: hunter2",
        "hunter2 is my email password.",
        "My OpenAI key is sk-proj-abcdEFGHijklMNOPqrst.",
        "I use AKIA5EXAMPLE7KEY4000 at work.",
        "My card is 4111 1111 1111 1111.",
        "Our database is at postgres://ada:tulip@db.example.org now.",
        "Mein WLAN-Passwort lautet Tulpe.",
        "The code for our front door is 4471.",
        "Mi contraseña es tulipán.",
        "我的密码是郁金香。",
    ],
)
async def test_no_secret_is_kept_unless_the_user_says_so(engine, secret):
    await tell(engine, f"I like tea.\n{secret}")
    assert remembered(engine) == ["I like tea."]
    engine.memories.remember(secret, None)
    assert secret in remembered(engine)


@pytest.mark.parametrize(
    ("older", "newer", "question"),
    [
        ("I live in York.", "I moved to Leeds.", "Where do I live?"),
        ("I work at Tesco.", "I now work for the council.", "What is my job?"),
        ("Ich wohne in Kassel.", "Ich bin nach Bonn gezogen.", "Wo wohne ich?"),
    ],
)
async def test_the_newer_of_two_facts_wins(engine, older, newer, question):
    for text in (older, newer):
        await tell(engine, text)
    assert await recalled(engine, question) == [newer]


async def test_an_overtaken_fact_still_answers_other_questions_beside_the_later_one(engine, ollama):
    for text in ("I live in York with my cat Tom.", "I moved to Leeds."):
        await tell(engine, text)
    for question in ("What is my cat called?", "Where did I live before?"):
        sent = (await ask(engine, Thread(), question)).context
        assert sent.index("later is true") < sent.index("York") < sent.index("Leeds")


async def test_an_edited_message_is_forgotten_and_undo_outlasts_regenerating(engine, home):
    await ask(engine, thread := Thread(), "My pet is a zebra.")
    assert await recalled(engine, "What is my pet?")
    engine.runner.submit(thread, Draft("My pet is a newt."), Snapshot(), branch(engine, thread)[0])
    await engine.runner.wait_for(thread.id)
    assert await recalled(engine, "What is my pet?") == ["My pet is a newt."]
    question = branch(engine, thread)[0]
    await engine.memories.forget_message(question.id)
    await engine.runner.regenerate(thread.id, question.id, Snapshot())
    assert remembered(engine) == []


async def test_about_me_is_sent_once_at_the_end_and_only_with_memory_on(engine, ollama):
    for text in (
        "I live in York.",
        "I moved to Leeds.",
        "I am allergic to nuts.",
        "It is raining.",
    ):
        await tell(engine, text)
    assert await engine.memories.suggest_about_me() == "I moved to Leeds."
    await ask(engine, thread := Thread(), "Hello")
    engine.memories.set_about_me("I am Sam.")
    told = [(await ask(engine, thread, "Hello")).context for _ in range(2)]
    assert ["I am Sam." in each for each in told] == [True, False]
    assert ollama.questions[2]["messages"][:2] == ollama.questions[0]["messages"]
    await ask(engine, Thread(), "Hello", memory=False)
    await ask(engine, Thread(new_id(temporary=True)), "Hello")
    assert "Sam" not in str(ollama.questions[3:])


async def test_forget_all_leaves_no_trace_but_about_me(engine, home):
    engine.memories.set_about_me("I am Sam.")
    engine.memories.remember("My pet is a zebra.", None)
    assert await recalled(engine, "What is my pet?")
    await engine.memories.forget_all()
    assert (files_holding(home.root, "zebra"), engine.memories.about_me()) == ([], "I am Sam.")
    engine.memories.remember("My pet is a newt.", None)
    assert await recalled(engine, "What is my pet?") == ["My pet is a newt."]


async def test_a_long_conversation_is_recalled_with_real_embeddings(real_engine):
    score = await conversations_recalled.measure(
        real_engine, conversations_recalled.person_named("nurse")
    )
    assert score.right >= 0.8 * score.asked and score.longest <= 2400
    assert score.general_given_nothing >= 0.8 * score.general


async def test_what_is_true_of_another_is_not_forgotten_in_place_of_the_users_own(engine):
    engine.memories.remember("My sister lives in York.", None)
    await ask(engine, Thread(), "Forget that I live in York.")
    assert remembered(engine) == ["My sister lives in York."]


async def test_a_word_that_begins_like_one_for_a_secret_is_none(engine):
    await tell(engine, "My wife is called Anna.")
    assert remembered(engine) == ["My wife is called Anna."]


async def test_asked_what_it_knows_it_gets_every_memory(engine, ollama):
    for fact in FACTS:
        await tell(engine, fact)
    answer = await ask(engine, Thread(), "What do you know about me?")
    assert all(fact in answer.context for fact in FACTS)


@pytest.mark.parametrize(
    ("request_", "gone"),
    [
        ("Please forget that I am allergic to peanuts, that was a mistake.", FACTS[1:2]),
        ("Forget that I play the trombone.", []),
        ("Don't forget that I am allergic to peanuts.", []),
        ("I always forget that I am allergic to peanuts, what can I cook?", []),
    ],
)
async def test_one_memory_is_forgotten_when_that_is_asked(engine, ollama, events, request_, gone):
    for fact in FACTS:
        await tell(engine, fact)
    answer = await ask(engine, Thread(), request_)
    assert [fact for fact in FACTS if fact not in remembered(engine)] == gone
    assert [m.text for e in events if isinstance(e, Forgotten) for m in e.memories] == gone
    if gone:
        assert steps(answer)[0].title == f"Forgot “{gone[0]}”" and len(remembered(engine)) == 3


async def test_what_older_rules_kept_is_gone_through_once(engine, ollama, events):
    memories, review = engine.threads.disk.memories, engine.memories.review
    for text in (FACTS[0], "The code for our front door is 4471.", "Dame una receta de paella"):
        memories.add(text, None, explicit=False, created_at=1)
    memories.add("My PIN is 4821.", None, explicit=True, created_at=1)
    await ask(engine, Thread(), "What is the code for the front door?")
    assert "4471" not in str(ollama.prompts)
    assert [memory.text for memory in review.doubtful()] == ["Dame una receta de paella"]
    await review.settle([], review.doubtful())
    await review.go_on()
    assert remembered(engine) == ["My PIN is 4821.", FACTS[0]]
    assert [event for event in events if isinstance(event, Reviewed)] == [Reviewed(1, 1)]
