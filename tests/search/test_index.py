import asyncio

from inglenook.common.progress import Wait
from inglenook.memory.recalling import take_in
from inglenook.search.embedder import Embedder
from inglenook.search.index import index_of
from inglenook.store.records import Thread
from tests.support.chats import ask


async def test_two_first_searches_at_once_keep_each_others_vectors(engine):
    async def embed(texts):
        return [[float(ord(letter) % 7) for letter in text.ljust(64)[:64]] for text in texts]

    async def embed_late(texts):
        has_begun.set()
        await may_go_on.wait()
        return await embed(texts)

    await ask(engine, thread := Thread(), "Hello")
    engine.memories.remember("My dog is called Biscuit.", thread.id)
    has_begun, may_go_on, store = asyncio.Event(), asyncio.Event(), engine.threads.disk
    index, source = index_of(store), await take_in(store)
    given_up = Wait(most_seconds=-1)
    late = asyncio.create_task(index.embed(Embedder("a", embed_late, "", ""), None, given_up, ""))
    await has_begun.wait()
    assert await index.embed(Embedder("a", embed, "", ""), None, Wait(), "")
    may_go_on.set()
    await late
    assert (await index.sources())[source.key].unembedded == 0
