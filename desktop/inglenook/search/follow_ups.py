"""What a question leaves unsaid because an earlier one said it. These calls block.

“And a new blade?” fits the passages of twenty mowers equally well. A word of an earlier question
that picks a few out of those is its subject. A question with a subject of its own leaves no choice.
"""

import json
from collections.abc import Collection, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from inglenook.search.index import Scores, scores_by_words
from inglenook.search.words import terms_of, words
from inglenook.store.rows.recall_entries import AMONG, Source

_TIED, _NEAR = 0.9, 0.4  # of the best score
_MOST_FOLLOWED, _MOST_TIED = 3, 2000


class Followed(NamedTuple):
    entries: Sequence[int] = ()  # that have both the question's words and its subject
    subject: Sequence[str] = ()
    fit_best: bool = False  # no other entry fits the question better


def followed(
    db: Connection, sources: Collection[Source], question: str, earlier: Sequence[str]
) -> Followed:
    """`earlier` questions are the latest first."""
    return _followed(db, scores_by_words(db, sources, question), earlier)


def subject_of(db: Connection, sources: Collection[Source], earlier: Sequence[str]) -> str:
    """The latest question that has any word of the documents, with what that one left unsaid."""
    for place, question in enumerate(earlier):
        if (scores := scores_by_words(db, sources, question)).of_entries:
            return " ".join([question, *_followed(db, scores, earlier[place + 1 :]).subject])
    return earlier[0]


def among(db: Connection, tied: Collection[int], earlier: Sequence[str]) -> Followed:
    asked = [{t: word for word in words(each) for t in terms_of(word)} for each in earlier]
    wanted, holders = set[str]().union(*asked), dict[str, set[int]]()
    sql = f"SELECT rowid, terms FROM words WHERE rowid {AMONG}"
    for number, held in db.execute(sql, [json.dumps([*tied])]):
        for term in wanted.intersection(held.split()):
            holders.setdefault(term, set()).add(number)
    left, subject = set(tied), list[str]()
    for question in asked:
        for term in sorted(question.keys() & holders, key=lambda t: (len(holders[t]), t)):
            if 0 < len(fewer := left & holders[term]) <= len(left) // 2:
                left = fewer
                subject.append(question[term])
    return Followed(sorted(left)[:_MOST_FOLLOWED], subject, True) if subject else Followed()


def _followed(db: Connection, scores: Scores, earlier: Sequence[str]) -> Followed:
    ranked = scores.of_entries.most_common(_MOST_TIED)
    # A rare word that is there by chance can put another entry ahead of those that tie.
    for share in (_TIED, _NEAR):
        tied = [number for number, score in ranked if score >= share * ranked[0][1]]
        if len(tied) > 1 and (found := among(db, tied, earlier)).entries:
            return found._replace(fit_best=share == _TIED)
    return Followed()
