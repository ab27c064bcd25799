"""One index of words and vectors, for long documents, the files of Spaces, and memories."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nlargest
from sqlite3 import Connection
from statistics import median
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from inglenook.common.errors import InglenookError
from inglenook.common.languages import plain
from inglenook.common.progress import Wait
from inglenook.search.embedder import Embedder, Vector
from inglenook.search.words import ONLY_ALIKE, likeness, terms_of, words
from inglenook.store.recall_file import POSITION_BITS, IndexLostError, RecallFile
from inglenook.store.rows import recall_entries
from inglenook.store.rows.recall_entries import AMONG, Source, get_state, set_state
from inglenook.store.store import Store

if TYPE_CHECKING:
    from inglenook.search.vectors import Scale, Signatures

_BATCH = 8  # a question may have to wait for one of them
_MOST_TERMS = 24
_COMMON = 2000  # a word's entries past these are not looked at: it says little about any
_ROUGHLY_NEAREST, _CANDIDATES, _SAMPLE = 400, 60, 100
_WITH_TERMS = f"""
    SELECT entries.*, terms FROM entries JOIN words ON words.rowid = number WHERE number {AMONG}
"""
_PAIRS = {  # by which a model's scale is measured
    "When does my train go?": "It leaves from platform two at nine.",
    "At what temperature does ethanol boil?": "Pure alcohol turns to vapour at 78 degrees.",
    "What colour is the fence?": "She painted all the garden railings green.",
    "How do I order a list in Python?": "The sorted function returns the items in order.",
    "When did people vote?": "The election was held in May.",
    "How do I take my hot drinks?": "I prefer tea without sugar.",
    "Which instrument does my son play?": "Daniel has cello lessons after school.",
    "How much do I pay for my flat?": "The rent is 900 a month.",
    "Where did we go on holiday?": "We spent two lovely weeks in Crete.",
    "Why does my leg hurt?": "I twisted my knee while skiing.",
    "Can I get my money back?": "Refunds are given within thirty days.",
    "What do whales eat?": "The largest animals in the sea live on krill.",
}


class Match(NamedTuple):
    number: int
    key: str  # of its source
    label: str
    start: int
    stop: int
    text: str
    closeness: float | None = None  # in meaning, where it and the question have vectors
    words: float = 0  # the share of the question's words that it holds, rare ones counting more
    shared: int = 0  # how many they are
    is_sole: bool = False  # no other entry holds one of them


class Matches(NamedTuple):
    likeliest: list[Match]  # by words and by meaning, in no order
    typical: float = 0  # the closeness of any one entry


class Scores(NamedTuple):
    of_entries: Counter[int]
    rarity: dict[str, float]  # of each of the question's terms
    sole: set[int]  # the entries that alone hold one
    written: dict[str, str]  # each term as the question has it


class RecallIndex:
    def __init__(self, file: RecallFile) -> None:
        self.file = file
        self._signatures: tuple[Connection, str, Signatures] | None = None  # and whose they are
        self._sources: tuple[object, dict[str, Source]] = (None, {})

    async def sources(self, keys: Collection[str] | None = None) -> dict[str, Source]:
        """The newest first. With no keys, all of them."""
        every, wanted = await self.file.run(self._every_source), keys and set(keys)
        return {key: each for key, each in every.items() if wanted is None or key in wanted}

    async def embed(
        self, embedder: Embedder, keys: Collection[str] | None, wait: Wait, doing: str
    ) -> bool:
        """Makes the vectors that are missing, until `wait` gives up. Says whether all are made."""
        if not any(source.entries for source in (await self.sources(keys)).values()):
            return True
        if await self.file.run(get_state, "embedder") != embedder.identity:
            asked, answers = await embedder.questions([*_PAIRS]), [*_PAIRS.values()]
            await self.file.run(_change_to, embedder, asked, await embedder.passages(answers))
        wanted = [each for each in (await self.sources(keys)).values() if each.by_meaning]
        total = sum(each.entries for each in wanted)
        done = total - sum(each.unembedded for each in wanted)
        for source in wanted:
            for start in range(source.embedded, source.entries, _BATCH):
                if not wait.goes_on(doing, done, total):
                    return False
                batch = range(start, min(start + _BATCH, source.entries))
                found = await self.entries(source.key, map(source.entry, batch))
                vectors = await embedder.passages([each.text for each in found]) if found else []
                made = {each.number: vector for each, vector in zip(found, vectors, strict=True)}
                await self.file.run(_put_vectors, embedder, source, batch, made)
                done += len(batch)
        return True

    async def vector_of(
        self,
        question: str,
        embedder: Embedder | None,
        sources: Mapping[str, Source],
        wait: Wait,
        doing: str,
    ) -> Vector | None:
        """Once what it will be compared with has vectors too. None if words have to do."""
        try:
            if embedder:
                is_same = await self.file.run(get_state, "embedder") == embedder.identity
                if not is_same or any(each.unembedded for each in sources.values()):
                    await self.embed(embedder, sources, wait, doing)
                return (await embedder.questions([question]))[0]
        except IndexLostError:
            raise
        except InglenookError:  # such as no room for the model
            pass
        return None

    async def search(
        self, sources: Collection[Source], question: str, vector: Vector | None
    ) -> Matches:
        if not any(source.entries for source in sources):
            return Matches([])
        return await self.file.run(self._search, sources, question, vector)

    async def entries(self, key: str, numbers: Iterable[int]) -> list[Match]:
        sql = f"SELECT * FROM entries WHERE number {AMONG}"
        rows = await self.file.run(lambda db: db.execute(sql, [json.dumps([*numbers])]).fetchall())
        return [Match(number, key, *rest) for number, *rest in rows]

    async def holding(self, source: Source, term: str) -> list[Match]:
        return await self.entries(
            source.key, await self.file.run(_holding, _among([source.number]), term)
        )

    def _every_source(self, db: Connection) -> dict[str, Source]:
        """Read again only after a write, by this process or another."""
        state = (db, db.total_changes, db.execute("PRAGMA data_version").fetchone())
        if state != self._sources[0]:
            self._sources = (state, recall_entries.sources(db))
        return self._sources[1]

    def _search(
        self, db: Connection, sources: Collection[Source], question: str, vector: Vector | None
    ) -> Matches:
        by_words, rarity, sole, written = scores_by_words(db, sources, question)
        numbers = sole.union(nlargest(_CANDIDATES, by_words, key=by_words.__getitem__))
        closeness, typical = self._closeness(db, sources, vector, numbers) if vector else ({}, 0)
        numbers.update(nlargest(_CANDIDATES, closeness, key=closeness.__getitem__))
        keys, whole, matches = {each.number: each.key for each in sources}, sum(rarity.values()), []
        for number, *fields, held in db.execute(_WITH_TERMS, [json.dumps([*numbers])]):
            counts = Counter(term for term in held.split() if term in rarity)
            text = plain(fields[-1]) if counts else ""
            alike = {term: likeness(written[term], term, text) for term in counts}
            weight = sum(rarity[t] * alike[t] * (1.2 - 0.2 / times) for t, times in counts.items())
            shared = sum(each > ONLY_ALIKE for each in alike.values())
            match = Match(number, keys[number >> POSITION_BITS], *fields)._replace(
                is_sole=number in sole and shared > 0
            )
            share = weight and weight / whole
            matches.append(
                match._replace(closeness=closeness.get(number), words=share, shared=shared)
            )
        return Matches(matches, typical)

    def _closeness(
        self, db: Connection, sources: Collection[Source], vector: Vector, also: Collection[int]
    ) -> tuple[dict[int, float], float]:
        from inglenook.search.vectors import Signatures

        whose, scale = (db, get_state(db, "embedder")), _scale(db)
        if len(vector) != len(scale.centre):  # another process has just changed the model
            return {}, 0
        if self._signatures is None or self._signatures[:2] != whose:
            self._signatures = (*whose, Signatures())
        signatures = self._signatures[2]
        newer = db.execute("SELECT * FROM signatures WHERE made > ?", [signatures.last])
        while rows := newer.fetchmany(20_000):
            signatures.extend(rows)
        among = signatures.among([each.number for each in sources])
        near = signatures.nearest(among, scale.signature(vector), _ROUGHLY_NEAREST)
        sample = signatures.sample(among, _SAMPLE)
        sql = f"SELECT entry, vector FROM vectors WHERE entry {AMONG}"
        stored = dict(db.execute(sql, [json.dumps([*near, *sample, *also])]))
        closeness = dict(zip(stored, scale.closeness(vector, [*stored.values()]), strict=True))
        return closeness, median([closeness[each] for each in sample if each in closeness] or [0])


_INDEXES: WeakKeyDictionary[Store, RecallIndex] = WeakKeyDictionary()


def index_of(store: Store) -> RecallIndex:
    return _INDEXES.setdefault(store, RecallIndex(store.recall))


def scores_by_words(db: Connection, sources: Collection[Source], question: str) -> Scores:
    total, among = sum(each.entries for each in sources), _among([s.number for s in sources])
    written = {
        term: word if len(terms_of(word)) == 1 else term
        for word in words(question[:4000])
        for term in terms_of(word)
    }
    scores = Scores(Counter(), {}, set(), written)
    for term in list(written)[:_MOST_TERMS]:
        found = _holding(db, among, term)
        spread = len(found) if len(found) < _COMMON else max(total // 4, _COMMON)
        rarity = math.log(1 + (total - spread + 0.5) / (max(spread, 1) + 0.5))
        scores.rarity[term] = rarity
        scores.of_entries.update(dict.fromkeys(found, rarity))
        scores.sole.update(found if len(found) == 1 else ())
    return scores


def _among(sources: Sequence[int]) -> str:
    """A condition on an entry's number. Most Spaces' files were indexed one after another."""
    first, last = min(sources), max(sources)
    within = f"rowid BETWEEN {first << POSITION_BITS} AND {((last + 1) << POSITION_BITS) - 1}"
    if last - first < len(sources):
        return within
    return f"{within} AND rowid >> {POSITION_BITS} IN ({', '.join(map(str, sources))})"


def _holding(db: Connection, among: str, term: str) -> list[int]:
    found = f"SELECT rowid FROM words WHERE words MATCH ? AND {among} ORDER BY rowid DESC"
    sql = f"SELECT json_group_array(rowid) FROM ({found} LIMIT {_COMMON})"
    return list(json.loads(db.execute(sql, [f'"{term}"']).fetchone()[0]))


def _scale(db: Connection) -> "Scale":
    from inglenook.search.vectors import Scale  # numpy is slow to load, and large

    return Scale.from_bytes(get_state(db, "scale") or bytes(8))


def _change_to(
    db: Connection, embedder: Embedder, questions: Sequence[Vector], answers: Sequence[Vector]
) -> None:
    from inglenook.search.vectors import Scale

    # As a write, this also keeps other processes out until the change is whole.
    same = "UPDATE state SET value = value WHERE key = 'embedder' AND value = ?"
    if db.execute(same, [embedder.identity]).rowcount:
        return  # another search has just changed to it, and is about to use its vectors
    for table in ("vectors", "signatures"):
        db.execute(f"DELETE FROM {table}")
    db.execute("UPDATE sources SET embedded = 0")
    set_state(db, "scale", bytes(Scale.measure(questions, answers)))
    set_state(db, "embedder", embedder.identity)


def _put_vectors(
    db: Connection, embedder: Embedder, source: Source, batch: range, made: Mapping[int, Vector]
) -> None:
    from inglenook.search.vectors import packed

    advance = """
        UPDATE sources SET embedded = ? WHERE number = ? AND embedded BETWEEN ? AND ?
        AND (SELECT value FROM state WHERE key = 'embedder') = ?
    """
    values = [batch.stop, source.number, batch.start, batch.stop, embedder.identity]
    if db.execute(advance, values).rowcount:
        scale, if_there = _scale(db), "SELECT number, ? FROM entries WHERE number = ?"
        for number, vector in made.items():
            db.execute(f"INSERT OR IGNORE INTO vectors {if_there}", [packed(vector), number])
            into = "INSERT OR IGNORE INTO signatures (entry, signature)"
            db.execute(f"{into} {if_there}", [scale.signature(vector), number])
