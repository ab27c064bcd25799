"""What models really write, and what a person really types."""

import pytest

from inglenook.markdown.diagrams import draw_diagram
from inglenook.markdown.excerpts import END, Mark, between
from inglenook.markdown.html import HtmlWriter
from inglenook.markdown.parser import parse
from inglenook.markdown.pieces import CodeLine, Style, runs_leftwards, spans_in
from inglenook.markdown.plain_text import as_plain_text
from inglenook.markdown.typed import as_typed


def shown(text):
    return as_plain_text(parse(text))


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| a | `cat x | sort` | end |", "a\tcat x | sort\tend"),
        ("| a | $P(X|Y)$ | end |", "a\t$P(X|Y)$\tend"),
        (r"| a | \(|x|\) | end |", "a\t\\(|x|\\)\tend"),
        ("| $5 | $6 | $7 |", "$5\t$6\t$7"),
        ("| a | b | c | one too many |", "a\tb\tc | one too many"),
        ("a | b | c | one too many", "a\tb\tc | one too many"),
        ("| CO<sub>2</sub> | 10<sup>3</sup> | x<br>y |", 'CO₂\t10³\t"x\ny"'),
        ("| =1+1 | -5 | - |", "'=1+1\t-5\t-"),
    ],
)
def test_no_cell_of_a_table_is_lost_or_shifted(row, cells):
    assert shown(f"| A | B | C |\n|---|---|---|\n{row}") == f"A\tB\tC\n{cells}"


def test_footnotes_show_as_numbers_and_a_pattern_stays_as_it_is():
    text = "It is 10 m[^1] long.[^2]\n\n[^1]: Roughly.\n[^2]: Match `x[^0]`, or [^0]."
    assert shown(text) == "It is 10 m[1] long.[2]\n\n[1] Roughly.\n[2] Match x[^0], or [^0]."


def test_a_table_inside_code_is_left_alone():
    code = "| A |\n|---|\n| `a | b` | c |"
    assert shown(f"```\n{code}\n```") == code


@pytest.mark.parametrize(
    "text", ["他说**“好的”**就走了", "**提示：**小心", "**빵(bread)**은 맛있다"]
)
def test_bold_needs_no_spaces_in_languages_that_have_none(text):
    bold = [span.text for span in spans_in(parse(text)) if Style.BOLD in span.style]
    assert bold == [text.split("**")[1]] and "*" not in shown(text)


@pytest.mark.parametrize(
    "text",
    [
        "\\begin{align*}\na + 1 &= 4 \\\\\na &= 3\n\\end{align*}",
        r"\begin{equation} e = 1 \label{e} \end{equation}",
        r"$$\begin{gather} a \\[6pt] b \end{gather}$$",
        "$ a = b $",
        r"$3 \times \$4 = \$12$",
        r"$$\$4 \tag{2}$$",
        r"$\frac{\text{距离}}{t}$",
    ],
)
def test_maths_is_typeset(text):
    (span,) = spans_in(parse(text))
    assert span.formula
    assert ("距离" in text) == (">距离</text>" in span.formula.svg)


@pytest.mark.parametrize(
    "text",
    [
        "From $8-$12. That is 8$ or 12$.",
        "Pay $20, or 30$ later",
        "5 $ or 6 $ each",
        "2*3*4 in __init__.py",
    ],
)
def test_prices_and_sums_stay_as_written(text):
    assert [span.text for span in spans_in(parse(text))] == [text]


def test_a_markdown_file_keeps_its_own_fences():
    inner = "# Notes\n\n```py\nx = 1\n```\n\n## End"
    *code, after = parse(f"```markdown\n{inner}\n```\n\nAfter.")
    assert (as_plain_text(tuple(code)), as_plain_text((after,))) == (inner, "After.")
    assert {type(piece) for piece in code} == {CodeLine}


@pytest.mark.parametrize(
    ("text", "leftwards"),
    [("Linux هو نظام تشغيل حر.", True), ("שלום means hello in Hebrew today.", False), ("é", False)],
)
def test_a_paragraph_runs_as_most_of_its_words_do(text, leftwards):
    assert runs_leftwards(parse(text)[0]) is leftwards


def test_a_diagram_is_drawn_line_by_line_and_fetches_nothing():
    svg = draw_diagram('graph LR\nA["Egg<br>shell"] --> B\nclick B "https://example.org"').svg
    assert ">Egg</text>" in svg and ">shell</text>" in svg and "example.org" not in svg
    assert draw_diagram("graph LR\nA --> [[[") is None


def test_a_message_shows_as_it_was_typed():
    typed = "# a\n\n\ndef __init__(x):\n    y = 2*3*4  # \\\\nas\\_old <b>\n- [ ] $x$"
    assert as_plain_text(as_typed(typed)) == typed
    words, code = as_typed("See:\r\n```py\r\n  pass\r\n```")
    assert (words.spans[0].text, code.language, as_plain_text((code,))) == ("See:", "py", "  pass")


def test_html_keeps_the_formatting_and_none_of_the_texts_own_markup():
    text = "## T\n\n3. **a** <script>\n   - [b](javascript:x)\n4. [c](https://c.example/?a&b)"
    assert HtmlWriter().write(parse(text)) == (
        '<h2>T</h2><ol start="3"><li><b>a</b> &lt;script&gt;</li><ul><li>[b](javascript:x)</li>'
        '</ul><li><a href="https://c.example/?a&amp;b">c</a></li></ol>'
    )


def test_an_excerpt_counts_as_qt_does():
    pieces = parse("😀 one $x$ two\n\n| a | b |\n|-|-|\n| c | d |\n| e | f |")
    assert as_plain_text(between(pieces, Mark(0, 0, 3), Mark(0, 0, 10))) == "one $x$ t"
    assert as_plain_text(between(pieces, Mark(1, 3), Mark(1, 5))) == "d\nf"
    assert as_plain_text(between(pieces, Mark(1, 3), END)) == "c\td\ne\tf"


def test_a_gantt_chart_has_only_colours_that_qt_reads():
    svg = draw_diagram("gantt\n dateFormat YYYY-MM-DD\n section A\n Walk :2027-03-01, 2d").svg
    assert "Walk" in svg and "hsl(" not in svg


def test_a_github_alert_is_named_in_words():
    (quote,) = parse("> [!WARNING]\n> Hot.")
    assert "".join(span.text for span in quote.spans) == "Warning\nHot."
