"""One slot of Ollama's cache, for the scripted server: what each request makes it read."""

import re
from itertools import takewhile
from operator import eq

_BATCH, _CHECKPOINT_GAP, _GEMMA_REWIND = 512, 1664, 3500


def rendered(body, architecture):
    """A prompt as tokens of up to four letters."""
    think, messages = bool(body.get("think")), body["messages"]
    text = f"<think {think}>" * (architecture != "qwen35") + str(body.get("tools") or "")
    text += "".join(f"<{m['role']}>{m['content']}<end>" for m in messages)
    if architecture != "qwen35":
        text += "<assistant>"
    elif messages[-1]["role"] == "assistant":
        text = text.removesuffix("<end>")  # it continues the message
    else:
        text += f"<assistant><think {think}>"
    return tokens_of(text)


def tokens_of(text):
    return re.findall(r"<[^>]*>|[^<]{1,4}", text)


class PromptCache:
    def __init__(self):
        self._tokens, self._checkpoints = [], []

    def read(self, prompt, architecture, *, old_engine):
        """Returns how many tokens were not in the cache."""
        kept = sum(takewhile(bool, map(eq, self._tokens, prompt)))
        if architecture == "gemma4" and len(self._tokens) - kept > _GEMMA_REWIND:
            kept = 0
        elif architecture == "qwen35":
            self._checkpoints = [each for each in self._checkpoints if each <= kept]
            kept = max(self._checkpoints, default=0)
            self._take_checkpoints(kept, len(prompt), old_engine)
        self._tokens = list(prompt)
        return len(prompt) - kept

    def write(self, words):
        self._tokens += tokens_of("".join(words))

    def _take_checkpoints(self, start, end, old_engine):
        if not old_engine:
            self._checkpoints += [each for each in (end - 4 - _BATCH, end - 4) if each > start]
            return
        for place in [*range(start + _BATCH, end, _BATCH), end]:
            if not self._checkpoints or place - self._checkpoints[-1] >= _CHECKPOINT_GAP:
                self._checkpoints.append(place)
