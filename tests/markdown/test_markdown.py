import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.markdown import stream
from inglenook.markdown.parser import parse
from inglenook.markdown.pieces import CodeLine, Tone
from inglenook.markdown.splitting import rejoined, weight_of
from inglenook.markdown.stream import MarkdownStream

BLOCKS = [
    "A *plain* paragraph\non two lines.",
    "# Heading",
    "- one\n- two\n  - deeper",
    "1. first\n2. second\n   ```sh\n   ls\n   ```\n3. third",
    '```python\ntext = """a\n\nb"""\nprint(text)  # done\n```',
    "~~~\n```\n~~~",
    "| a | b |\n|---|--:|\n| 1 | 2 |",
    "> quoted\n> more",
    "$$\na\n- b\n$$",
    "***",
    "```md\n# a\n```sh\nls\n```\n\nb\n```",
    "\\begin{align*}\na &= 1 \\\\\n- b &= 2\n\\end{align*}",
    "| a | b |\n|---|---|\n| `x | y` | 2 |",
]


def spans(text):
    return [span for piece in parse(text) for span in piece.spans]


def text_of(pieces):
    return ["".join(span.text for span in piece.spans) for piece in pieces]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $10 with tax.",
        "From $5-$10, or US$3 and 4$.",
        "Set $HOME/$USER first",
        "List<String>",
        "<b>x</b>",
        '<img src="file:///etc/passwd">',
        "[1]: not a definition",
        r"\(\frac{1\)",
        r"$\nosuchcommand{x}$",
    ],
)
def test_these_stay_the_very_characters(text):
    assert "".join(span.text for span in spans(text)) == text
    assert not any(span.formula for span in spans(text))


@pytest.mark.parametrize(
    "text",
    [r"\(a^2\)", "$a^2$", r"\[x = \frac{1}{2}\]", "$$x_1$$", "\\[\na\n= b\n\\]", "so $$x$$ is"],
)
def test_these_are_maths(text):
    assert sum(span.formula is not None for span in spans(text)) == 1


def test_a_picture_is_a_link():
    assert [(s.text, s.link) for s in spans("![x](http://a.example/b.png)")] == [
        ("x", "http://a.example/b.png")
    ]


def test_code_is_coloured_and_kept_exactly():
    lines = parse("```python\n\tif x:  # $a$ <b>\n\n```")
    assert text_of(lines) == ["\tif x:  # $a$ <b>", ""]
    assert {span.tone for span in lines[0].spans} >= {Tone.KEYWORD, Tone.COMMENT}


def test_absurd_nesting_loses_no_words():
    assert "deep" in text_of(parse(">" * 500 + " deep"))[0]


def test_a_closing_fence_never_flashes_up():
    text, growing = "```js\nlet a\n```\n", MarkdownStream()
    frames = [growing.feed(text[:end]) for end in range(text.index("a\n") + 1, len(text) + 1)]
    assert set(frames) == {parse(text)}
    assert isinstance(frames[0][0], CodeLine)


@given(st.lists(st.sampled_from(BLOCKS), unique=True, max_size=6), st.integers(1, 12))
def test_streaming_ends_as_parsing_the_whole_does(blocks, step):
    text, growing = "\n\n".join([*blocks, "The end."]), MarkdownStream()
    for end in range(0, len(text), step):
        growing.feed(text[:end])
    assert growing.feed(text) == parse(text)


@given(st.lists(st.sampled_from([*"`~$\\[]>-|#* \n\r\ta", "```", "$$", "1. "])).map("".join))
def test_nothing_breaks_the_stream(text):
    growing = MarkdownStream()
    assert all(isinstance(growing.feed(text[:end]), tuple) for end in range(len(text) + 1))


@pytest.mark.parametrize(
    ("start", "unit"), [("", "Words.\n\n"), ("", "- item\n"), ("```c\n", "x++;\n")]
)
def test_only_the_unfinished_end_is_read_again(monkeypatch, start, unit):
    read = []
    for name in ("tokenize", "colour"):
        real = getattr(stream, name)
        monkeypatch.setattr(stream, name, lambda t, *r, f=real: read.append(len(t)) or f(t, *r))
    growing = MarkdownStream()
    for count in range(300):
        growing.feed(start + unit * count)
    assert max(read) <= len(start) + 3 * len(unit)


@pytest.mark.parametrize(
    "text",
    ["word " * 9000 + "end", "x" * 50_000, "a line\n" * 5000 + "end", "```js\n" + "a=1;" * 9000],
    ids=["line", "word", "lines", "code"],
)
def test_a_huge_paragraph_comes_in_small_pieces_that_lose_nothing(text):
    for pieces in (parse(text), MarkdownStream().feed(text)):
        assert max(map(weight_of, pieces)) < 4200
        assert rejoined("\n".join(text_of(pieces))) == text.removeprefix("```js\n")


def test_a_huge_table_comes_in_small_pieces_whose_columns_line_up():
    pieces = parse("| n | square |\n|-|-|\n" + "".join(f"| {n} | {n * n} |\n" for n in range(500)))
    assert (max(map(weight_of, pieces)) < 4200, len({p.widest for p in pieces})) == (True, 1)
    assert [row[1][0].text for p in pieces for row in p.rows][1:] == [
        str(n * n) for n in range(500)
    ]


def test_a_cell_that_no_column_could_hold_becomes_text():
    pieces = parse(f"| a | b |\n|-|-|\n| 1 | {'x' * 50_000} |")
    assert rejoined("\n".join(text_of(pieces))) == f"a | b\n1 | {'x' * 50_000}"
