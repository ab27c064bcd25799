"""An answer's web searches: each query that left the machine, and its numbered sources."""

from collections.abc import Sequence
from itertools import count

from inglenook.store.records import Lookup
from inglenook.ui.markdown.pieces import Paragraph, Pieces, Place, Span


def search_pieces(lookups: Sequence[Lookup]) -> Pieces:
    pieces, numbers = [], count(1)
    for lookup in lookups:
        line = f"Searched the web for “{lookup.query}”"
        if lookup.failure:
            line = f"The search for “{lookup.query}” gave no answer: {lookup.failure}."
        elif not lookup.sources:
            line += ", and found nothing." if lookup.told else "…"
        pieces.append(Paragraph((Span(line),)))
        for source in lookup.sources:
            site = Span(f"  {source.url.split('/')[2]}")
            link = Span(source.title, link=source.url)
            pieces.append(Paragraph((link, site), Place(lists=1), f"{next(numbers)}."))
    return tuple(pieces)
