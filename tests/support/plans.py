"""Scripting a planned answer."""

import json

from tests.support.ollama.scripted import Reply


def script_plan(ollama, *steps, calls=(), notes=lambda prompt: Reply(["Noted."])):
    """Each step is what to do, a file and a task. `calls` are the arguments that models fill in."""
    calls, plan = list(calls), [dict(zip(("do", "file", "task"), s, strict=True)) for s in steps]

    def reply(_last_paragraph):
        prompt = ollama.requests[-1]["messages"][-1]["content"]
        if "Plan the fewest steps" in prompt:
            return Reply([json.dumps({"steps": plan})])
        return Reply([json.dumps(calls.pop(0))]) if "Reply in JSON" in prompt else notes(prompt)

    ollama.helper = reply
