"""What went wrong at Ollama, or on the way to it, in plain words."""

import json
import re
from contextlib import suppress
from http import HTTPStatus

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.gateway.calls.wire import (
    OllamaTooOldError,
    OutOfMemoryError,
    PromptTooLongError,
    UnknownModelError,
)

_TOO_LONG = re.compile(
    r"exceed[s_ ]+(the )?(available |maximum |model's )*context|longer than the context", re.I
)
_NO_MEMORY = re.compile(
    r"out.?of.?(device.?)?memory|(more|enough|insufficient) (system |gpu )?memory"
    r"|malloc failed|(failed|unable) to allocate|allocation failed|cannot be allocated"
    r"|signal: killed",  # by the system, to free its memory
    re.I,
)
_TOO_OLD = re.compile(r"(unknown|unsupported) model architecture|manifest: 412|newer version of")
_WEB_PAGE = re.compile(r"\s*<")


def broke_off() -> InglenookError:
    return InglenookError(
        tr("The answer broke off, which happens when a model repeats itself."), Remedy.RETRY
    )


def failure(text: str, model: str = "", status: int = 0) -> InglenookError:
    """From Ollama's own words for an error."""
    if _TOO_LONG.search(text):
        return PromptTooLongError()
    if _NO_MEMORY.search(text):
        return OutOfMemoryError()
    if _TOO_OLD.search(text):
        return OllamaTooOldError(model)
    if "token repeat limit" in text:
        return broke_off()
    if status == HTTPStatus.NOT_FOUND and model:
        return UnknownModelError(model)
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        return InglenookError(tr("Ollama is too busy. Try again in a moment."), Remedy.RETRY)
    with suppress(ValueError, KeyError, TypeError):  # newer versions pass llama-server's JSON on
        text = str(json.JSONDecoder().raw_decode(text, text.index("{"))[0]["error"]["message"])
    return InglenookError(
        tr("Ollama failed: {cause}.", cause=" ".join(text.split())[:400].rstrip(".")), Remedy.RETRY
    )


def refusal(address: str, status: int, body: str, model: str = "") -> InglenookError:
    """From a response that is no success."""
    if status == HTTPStatus.UNAUTHORIZED and not model.endswith("cloud"):
        return InglenookError(
            tr(
                "Ollama at {address} needs the right name and password. Write its address as "
                "https://name:password@host, in Settings or wherever OLLAMA_HOST is set.",
                address=address,
            ),
            Remedy.SETTINGS,
        )
    with suppress(ValueError, KeyError, TypeError):
        return failure(str(json.loads(body)["error"]), model, status)
    return unreadable(address, body, status)


def unreadable(address: str, text: str, status: int = HTTPStatus.OK) -> InglenookError:
    """For what is not Ollama's JSON. None of it is shown."""
    code = "" if status == HTTPStatus.OK else f" (HTTP {status})"
    if _WEB_PAGE.match(text) or code:
        return InglenookError(
            tr(
                "A web page came from {address} instead of Ollama's answer{code}. Check the "
                "address, and any proxy or sign-in page in between.",
                address=address,
                code=code,
            ),
            Remedy.RETRY,
        )
    return InglenookError(
        tr(
            "Ollama at {address} sent a line that could not be read. Try again, and "
            "check the address if it goes on.",
            address=address,
        ),
        Remedy.RETRY,
    )
