import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inglenook.documents import readers
from inglenook.documents.notation import without_remarks
from inglenook.markdown.excerpts import Mark
from inglenook.markdown.pieces import Paragraph, Place, Span, Style, Table, spans_in
from inglenook.markdown.replacing import selected, with_replaced
from inglenook.markdown.round_trip import as_markdown, from_markdown, joined, tidied
from inglenook.markdown.word_changes import Did, changes, merged
from tests.support import INPUTS

LETTER = """# Notice

Dear Ms Hale,

I pay **£1,540** a month [1], or $5 * 3 a day. See [the lease](https://a.example/x).

1. Keys
   - Front
   - Back
2. Meter

- [x] Paid

| Item | Cost |
| --- | --: |
| Rent | 1,540 |

> As agreed

```py
x = 1

y = 2
```

***

&nbsp;

Yours,  
Ada"""  # noqa: W291  (a line break)
BITS = [*"ab1 \n*_`~$<>&|#[]()!\\-+.=:\t家😀é", "1. ", "[ ] ", "$x$", "&amp;", "```", "<sup>"]
words = st.lists(st.sampled_from(BITS), min_size=1, max_size=6).map("".join)
styles = st.sampled_from([Style.PLAIN, Style.BOLD, Style.ITALIC, Style.BOLD | Style.STRUCK])
spans = st.lists(
    st.builds(Span, words, styles, st.sampled_from(["", "", "https://a.example/"])),
    min_size=1,
    max_size=3,
).map(joined)
paragraphs = st.one_of(
    st.builds(Paragraph, spans, heading=st.integers(0, 2)),
    st.builds(Paragraph, spans, st.just(Place(lists=1)), st.sampled_from(["•", "1.", "☐"])),
    st.builds(Paragraph, spans, st.just(Place(quotes=1))),
    st.builds(lambda cell: Table((((Span("a", Style.BOLD),),), (cell,)), ("",)), spans),
)


def seen(pieces):
    """The look of a space cannot be seen."""
    return [
        (
            type(piece),
            piece.place,
            getattr(piece, "marker", ""),
            getattr(piece, "heading", 0),
            [c if c.isspace() else (c, s.style, s.link) for s in spans_in([piece]) for c in s.text],
        )
        for piece in pieces
    ]


def test_ordinary_markdown_is_written_as_it_was():
    assert as_markdown(from_markdown(LETTER)) == LETTER


@settings(max_examples=500)
@given(st.lists(paragraphs, min_size=1, max_size=3))
def test_whatever_is_typed_reads_back_the_same(pieces):
    assert seen(from_markdown(as_markdown(pieces))) == seen(pieces)


def changed(text, start, end, new):
    pieces = from_markdown(text)
    part = as_markdown(selected(pieces, start, end))
    return part, as_markdown(with_replaced(pieces, start, end, from_markdown(new)))


@pytest.mark.parametrize(
    ("text", "start", "end", "part", "new", "whole"),
    [
        ("A b c", (0, 0, 2), (0, 0, 3), "b", "*x*", "A *x* c"),
        ("## Old\n\nRest", (0, 0, 0), (0, 0, 3), "Old", "New", "## New\n\nRest"),
        ("- a\n- **b c**", (1, 0, 0), (1, 0, 1), "b", "x", "- a\n- **x c**"),
        ("A b\n\nc D", (0, 0, 2), (1, 0, 1), "b\n\nc", "x", "A x D"),
        ("a, b\n\nEnd", (0, 0, 0), (0, 0, 4), "a, b", "- a\n- b", "- a\n- b\n\nEnd"),
        ("- a\n  - b\n  - c", (1, 0, 0), (2, 0, 1), "- b\n- c", "- x", "- a\n  - x"),
        (
            "| h |\n| --- |\n| a b |",
            (0, 1, 2),
            (0, 1, 3),
            "b",
            "x|y",
            "| h |\n| --- |\n| a x\\|y |",
        ),
        ("```py\na\nb\n```", (1, 0, 0), (1, 0, 1), "```\nb\n```", "x", "```py\na\nx\n```"),
        ("😀 a b", (0, 0, 3), (0, 0, 4), "a", "x", "😀 x b"),
    ],
)
def test_only_the_selection_is_replaced(text, start, end, part, new, whole):
    assert changed(text, Mark(*start), Mark(*end), new) == (part, whole)


@given(words.map(lambda text: f"{text}\n\n# x\n\n```\ny"), st.integers(0, 20), st.integers(1, 20))
def test_no_reply_can_damage_the_rest(reply, start, length):
    pieces = from_markdown(LETTER)
    marks = Mark(2, 0, start), Mark(2, 0, start + length)
    new = from_markdown(as_markdown(with_replaced(pieces, *marks, from_markdown(reply))))
    assert new[:2] == pieces[:2] and new[-(len(pieces) - 3) :] == pieces[3:]


def test_changes_are_whole_words():
    assert changes("I wnat the old red key.", "I want the new blue key.") == [
        (Did.KEEP, "I "),
        (Did.REMOVE, "wnat"),
        (Did.ADD, "want"),
        (Did.KEEP, " the "),
        (Did.REMOVE, "old red"),
        (Did.ADD, "new blue"),
        (Did.KEEP, " key."),
    ]
    assert changes("我很高兴", "我很开心")[1:] == [(Did.REMOVE, "高兴"), (Did.ADD, "开心")]


@given(words, words)
def test_changes_hold_both_texts(old, new):
    for text, other in ((old, Did.ADD), (new, Did.REMOVE)):
        assert "".join(part for did, part in changes(old, new) if did is not other) == text


@pytest.mark.parametrize(
    ("mine", "theirs", "both"),
    [
        ("I wnat the key today.", "I want the key.", "I want the key today."),
        ("I wnat my key.", "I want a key.", "I wnat my key."),
        ("I wnat the big key.", "Return it.", "I wnat the big key."),
    ],
)
def test_what_was_typed_meanwhile_stays(mine, theirs, both):
    assert merged("I wnat the key.", mine, theirs).text == both


def test_a_saved_file_has_no_codes_for_spaces():
    assert tidied("Dear **Ada**,&#32;\n\n&#32;Hello") == "Dear **Ada**,\n\nHello"
    assert as_markdown((Paragraph((Span("- x\n- y"),)),)) == "\\- x  \n\\- y"


def test_a_copy_of_a_word_file_has_no_comments_or_deleted_words():
    text = readers.read("letter.docx", (INPUTS / "documents" / "letter.docx").read_bytes()).text
    copy = without_remarks(text)
    for remark in ("should be 70", "Monday", "inserted", "Header", "Footer", "(merged)"):
        assert remark in text and remark not in copy
    assert "Friday" in copy and "Choir" in copy
