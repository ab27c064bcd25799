"""How each family of models marks whose turn it is, as templates for Ollama.

Ollama knows few GGUF files' own templates. Without one, a model rambles on and never stops.
"""

from dataclasses import dataclass
from typing import Any

_OWN_TEMPLATE = b"tokenizer.chat_template\x08\0\0\0"  # then a string's length, and its letters


@dataclass(frozen=True, slots=True)
class TurnFormat:
    stop: str  # also what it is recognised by
    template: str

    @property
    def fields(self) -> dict[str, Any]:
        """For Ollama's /api/create."""
        return {"template": self.template, "parameters": {"stop": [self.stop]}}


def _by_role(before: str, after: str, stop: str, end: str = "\n") -> TurnFormat:
    turns = "{{- range .Messages }}" + before + "{{ .Role }}" + after + "{{ .Content }}" + stop
    return TurnFormat(stop, turns + end + "{{ end }}" + before + "assistant" + after)


CHATML = _by_role("<|im_start|>", "\n", "<|im_end|>")
SMOLVLM = TurnFormat(
    "<end_of_utterance>",
    '<|im_start|>{{- range .Messages }}{{- if eq .Role "system" }}System: '
    '{{ else if eq .Role "user" }}User: {{ else }}Assistant: {{ end }}'
    "{{ .Content }}<end_of_utterance>\n{{ end }}Assistant:",
)
_LLAMA_3 = _by_role("<|start_header_id|>", "<|end_header_id|>\n\n", "<|eot_id|>", end="")
_GEMMA = TurnFormat(
    "<end_of_turn>",
    '{{- range .Messages }}<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user'
    "{{ end }}\n{{ .Content }}<end_of_turn>\n{{ end }}<start_of_turn>model\n",
)
_MISTRAL = TurnFormat(
    "[INST]",
    '{{- range .Messages }}{{ if eq .Role "assistant" }}{{ .Content }}</s>'
    "{{ else }}[INST] {{ .Content }}[/INST]{{ end }}{{ end }}",
)


def turn_format_in(head: bytes) -> TurnFormat | None:
    """By the marks in a GGUF file's own template, or else in its vocabulary."""
    if own := head.partition(_OWN_TEMPLATE)[2]:
        head = own[8 : 8 + int.from_bytes(own[:8], "little")]
    known = (SMOLVLM, CHATML, _LLAMA_3, _GEMMA, _MISTRAL)
    return next((each for each in known if each.stop.encode() in head), None)
