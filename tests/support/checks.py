"""Checking an answer against a text, with no engine."""

from inglenook.answering.checks import checked
from inglenook.answering.checks.evidence import Evidence, Source
from inglenook.store.marks import Marks
from inglenook.store.parts import Citation, Passage, Text

LEASE = (
    "The landlord is Margaret Hale. Foxglove Homes manages the flat, under reference LS-2041. "
    "The lease begins on 3 March 2026. The rent is £1,540 a month. The deposit is £1,800. "
    "The rent rises by 5% each year. Either side may give two months of notice. "
    "The tenant gets three keys. Pets are not allowed without written consent. "
    "Quiet hours begin at 22:30."
)


def check(answer, *texts, question="", is_whole=True, **more):
    sources = [
        Source(Citation("lease.txt", Passage(f"f{n}", 0, len(text)).url, text[:160]), text)
        for n, text in enumerate(texts)
    ]
    evidence = Evidence(
        question, sources, **{"told": ["lease.pdf"], "is_surely_about_sources": True} | more
    )
    return checked((Text(answer),), evidence, Marks(), is_whole=is_whole)[0]


def nearest(answer, source, question="", **more):
    text = check(answer, source, question=question, **more)
    return {text.text[each.start : each.end]: each.nearest for each in text.doubts}


def doubted(*arguments, **more):
    return list(nearest(*arguments, **more))
