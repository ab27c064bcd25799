import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.gateway.calls.think_tags import ThinkTags

REASONED = [
    ("<think>\nAdd them.\n</think>\n\nIt is 4.", "Add them.", "It is 4."),
    ("\n<think>hmm</think>yes", "hmm", "yes"),
    ("<think>Say hi </think> Hi", "Say hi", "Hi"),
    ("<think>\n\n</think>\n\nHi", "", "Hi"),
    ("<think>Try ```py\n</think>\nNo.", "Try ```py", "No."),
    (
        "<think>They mean `</think>`.\n</think>\nUse `</think>`.",
        "They mean `</think>`.",
        "Use `</think>`.",
    ),
    ("Okay, add them.\n</think>\n\nIt is 4.", "Okay, add them.", "It is 4."),
    ("Okay, add them.</think>It is 4.", "Okay, add them.", "It is 4."),
    ("Add them. </think> 4", "Add them.", "4"),
    ("Let me see</think>\n\nit is 4", "Let me see", "it is 4"),
    ("先想一想。</think>答案是四。", "先想一想。", "答案是四。"),
    ("</think>\n\nHi", "", "Hi"),
    ("<think>Give code.</think>```py\nx\n```", "Give code.", "```py\nx\n```"),
    ('<think>Quote it.</think>"To be"', "Quote it.", '"To be"'),
    ("<think>Simple. </think> yes, it is.", "Simple.", "yes, it is."),
    ("So the final answer:\n</think>\n\n4", "So the final answer:", "4"),
]
QUOTED = [
    "Plain, with a < sign and <b>tags</b> and a <thi",
    "Use `</think>` to close it.",
    "The </think> tag ends the reasoning.",
    'It ends with "</think>".',
    "It ends with </think>\n\nThat is all.",
    "Models write <think>like this.\n</think>\nThen they answer.",
    "For example:\n```\nSome thought.\n</think>\nAn answer\n```",
    "The closing tag is:\n\n</think>\n\nIt ends a thought.",
    "Here it is.\n</think>",
    "推理部分的结束标签是</think>，它后面是回答。",
    "終了タグは</think>です。",
    "It ends its thought with\n</think>\nand then answers.",
    "**Closing tag**\n\n</think>\n\nIt ends a thought.",
    "</think> is the closing tag.",
    "<think> is the tag that opens reasoning.",
    "<think> and </think> are the two tags.",
    "`<think>x</think>` is an example.",
]


def split(pieces, whole=True, **options):
    tags, words, thoughts = ThinkTags(**options), "", ""
    for chunk in [*(c for piece in pieces for c in tags.feed(piece)), *tags.finish(whole=whole)]:
        words, thoughts = ("", "") if chunk.afresh else (words, thoughts)
        words, thoughts = words + chunk.words, thoughts + chunk.thoughts
    return thoughts.strip(), words


@pytest.mark.parametrize(("text", "thoughts", "words"), REASONED + [(t, "", t) for t in QUOTED])
def test_wherever_the_chunks_end(text, thoughts, words):
    cuts = [[text[:place], text[place:]] for place in range(len(text))]
    assert {split(pieces) for pieces in [list(text), *cuts]} == {(thoughts, words)}


def test_a_thought_that_is_cut_off_stays_a_thought():
    assert split(["<think>", "So far"], whole=False) == ("So far", "")


def test_where_the_template_opens_the_tag_no_thought_is_ever_given_as_words():
    tags = ThinkTags(starts_inside=True)
    assert [
        c.words for piece in ("Hm.", "</think>", "Yes") for c in tags.feed(piece) if c.words
    ] == ["Yes"]
    assert split(["No tag after all"], starts_inside=True) == ("", "No tag after all")


@given(st.lists(st.sampled_from(["<", "think>", "<think>", "/", "a", " ", "\n", "`"])))
def test_text_without_a_closing_tag_comes_out_whole(pieces):
    if "</think>" not in (text := "".join(pieces)):
        assert split(pieces) == ("", text)
