import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.documents.pages import as_pages
from inglenook.search.passages import LENGTH, excerpts_of
from inglenook.store.records import Attachment, Kind

FILE = Attachment("digest", "notes.txt", Kind.TEXT, 0)
ENGLISH = " ".join(
    f"Dr. J. Marsh found {n} stones by the weir on 3. May, e.g. under the {'old ' * (n % 7)}bridge."
    for n in range(60)
)
CHINESE = "".join(f"我们在第{n}座桥下找到了{'很' * (n % 9)}多石头，然后回家。" for n in range(150))
JAPANESE = "".join(f"彼は「橋の下で石を{n}個、{'また' * (n % 5)}見つけた。」" for n in range(150))


@pytest.mark.parametrize("width", [47, 80, 10**6])
@pytest.mark.parametrize(
    ("text", "ending"),
    [(ENGLISH, "bridge."), (CHINESE, "。"), (JAPANESE, "。」")],
    ids=["en", "zh", "ja"],
)
def test_a_passage_ends_with_a_sentence_however_the_lines_are_wrapped(text, ending, width):
    passages = [each.text for each in excerpts_of(FILE, textwrap.fill(text, width))]
    assert len(passages) > 3
    assert all(each.endswith(ending) and len(each) <= LENGTH for each in passages)


def test_a_sentence_that_runs_over_a_page_is_whole():
    first, second = excerpts_of(FILE, as_pages(["Hello. The rent is due on", "the third. Bye."]))
    assert (first.place, first.text) == ("p. 1", "Hello. The rent is due on\nthe third.")
    assert (second.place, second.text) == ("p. 2", "the third. Bye.")


@pytest.mark.parametrize("row", ["| {} | Paid. Thanks |", "- Item {}. Paid", "Ann {}. Paid"])
def test_rows_and_items_are_not_cut(row):
    rows = [row.format(n) for n in range(100, 300)]
    passages = excerpts_of(FILE, "\n".join(rows))
    assert [line for each in passages for line in each.text.split("\n")] == rows


@given(st.lists(st.sampled_from(["word", " ", "\n", ". ", "The", "。", "# ", "| ", "x" * 50])))
def test_the_passages_hold_every_word_once(pieces):
    text = "".join(pieces)
    spans = [each.passage for each in excerpts_of(FILE, text, 40)]
    assert "".join("".join(text[p.start : p.end] for p in spans).split()) == "".join(text.split())
