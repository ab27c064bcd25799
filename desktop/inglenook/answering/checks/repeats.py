"""Where an answer goes on to repeat a figure that has been corrected."""

import re

from inglenook.answering.checks.check import Answer, Fix
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import Figure, figures_in
from inglenook.answering.checks.sentences import keys_of

_AN_OPERATOR = re.compile(r"\D{0,3} ?[-+×*÷/|]")


def repeats_of(fix: Fix, answer: Answer, evidence: Evidence) -> list[Fix]:
    wrong, text = answer.text[fix.start : fix.end], answer.text
    is_given = any(f.text == wrong for each in evidence.sentences for f in each.figures)
    figures = [each for each in figures_in(answer.without_code) if each.text == wrong]
    is_operand = any(_AN_OPERATOR.match(text, f.end) for f in figures if f.end < fix.start)
    if is_given or is_operand or len(wrong) < 2:
        return []
    told = evidence.question_keys | keys_of(text[: fix.end + 20].rpartition(wrong)[0])
    units = {"", *(key[:4] for key in told), *(f.unit for f in figures if f.start == fix.start)}

    def is_the_same_thing(figure: Figure) -> bool:
        """Rather than the same number by chance, as in 32 °F."""
        is_measure = re.match(" ?[°′″]", text[figure.end : figure.end + 2])
        return not is_measure and (figure.unit in units or len(wrong) > 3)

    return [
        fix._replace(start=f.start, end=f.end, is_sure=is_the_same_thing(f))
        for f in figures
        if f.start >= fix.end and "|" not in text[f.end : f.end + 6]
    ]
