"""Where the window offers a button, the terminal offers a command."""

import re
import shlex

from inglenook.common.errors import Problem, Remedy
from inglenook.common.translation import joined_sentences, tr
from inglenook.gateway.models.catalogue import RECOMMENDED

STARTER_NOTE = tr(
    "The starter models are very small: they show that everything works, and get "
    "much wrong. For real answers run: inglenook setup --model {recommended}",
    recommended=RECOMMENDED,
)


def printable(text: str) -> str:
    """Words from a model or a file must not be able to drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def with_advice(problem: Problem) -> str:
    """On one line."""
    advice = ""
    if problem.remedy is Remedy.GET_OLLAMA:
        advice = tr("Run: inglenook setup")
    elif problem.remedy is Remedy.UPDATE_OLLAMA:
        advice = tr("Run: inglenook setup --update-ollama")
    elif problem.remedy is Remedy.GET_WHISPER:
        advice = tr("Run: inglenook setup --whisper")
    elif problem.remedy is Remedy.RECOVER:
        advice = tr("To set it aside and take the latest backup, run: inglenook restore")
    elif problem.remedy is Remedy.GET_MODEL:
        advice = tr("Run: inglenook setup --model {model}", model=shlex.quote(problem.model))
    return printable(" ".join(joined_sentences(problem.text, advice).splitlines()))
