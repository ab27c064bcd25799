"""Ollama's HTTP API for chat.

The `ollama` package cannot send `truncate` or `shift`, and drops the fields that mark a cloud
model, so these calls are made directly. Downloads use the package (see downloads.py).
"""

import asyncio
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import httpx

from inglenook.common.errors import Remedy
from inglenook.common.network import certificates_for
from inglenook.common.translation import tr
from inglenook.gateway.calls.failures import broke_off, failure, refusal, unreadable
from inglenook.gateway.calls.wire import Loaded, Outcome, ToolCall, UnreachableError

OnTokens = Callable[[str, str], None]  # of the answer, and of the thinking
CONNECT_SECONDS = 5.0
ANSWER_SECONDS = 20.0
# Reading a long prompt on a laptop can take many silent minutes, so a chat has no deadline.
# It ends when the server itself no longer answers a ping.
PING_EVERY_SECONDS = 20.0
# Waking for each token costs more than reading it, and takes a core from the model. So once the
# socket has run dry, tokens are left to gather: for longer where drawing them is slow.
_GATHER_SECONDS, _LONGEST_GATHER, _SHARE_OF_A_CORE = 0.11, 0.25, 0.052
_WAITED_SECONDS = 0.001

_MISSHAPEN = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Client:
    def __init__(self, address: str, login: tuple[str, str] | None = None) -> None:
        self.address = address
        # For any httpx client that talks to this Ollama.
        self.http_options: dict[str, Any] = {
            "auth": login,
            "trust_env": False,  # or a proxy variable would route chats away, even from localhost
            "verify": certificates_for(address),
        }
        timeout = httpx.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS)
        self._http = httpx.AsyncClient(base_url=address, timeout=timeout, **self.http_options)

    async def close(self) -> None:
        await self._http.aclose()

    async def version(self) -> str:
        return str((await self._call("GET", "/api/version")).get("version", ""))

    async def installed(self) -> list[dict[str, Any]]:
        return (await self._call("GET", "/api/tags")).get("models") or []

    async def loaded(self) -> dict[str, Loaded]:
        rows = (await self._call("GET", "/api/ps")).get("models") or []
        return {row["name"]: Loaded(row.get("size", 0), row.get("size_vram", 0)) for row in rows}

    async def unload(self, model: str) -> None:
        await self._call("POST", "/api/chat", model, {"messages": [], "keep_alive": 0})

    async def delete(self, model: str) -> None:
        await self._call("DELETE", "/api/delete", model)

    async def show(self, model: str, *, verbose: bool = False) -> dict[str, Any]:
        return await self._call("POST", "/api/show", model, {"verbose": verbose})

    async def embed(self, model: str, texts: Sequence[str], keep_alive: int) -> list[list[float]]:
        # On the GPU, it could take the chat model's place.
        body = {"input": list(texts), "keep_alive": keep_alive, "options": {"num_gpu": 0}}
        return list((await self._call("POST", "/api/embed", model, body))["embeddings"])

    async def chat(
        self, payload: Mapping[str, Any], on_text: OnTokens, *, in_bursts: bool = False
    ) -> Outcome:
        """Cancelling this drops the connection, which is how Ollama is told to stop."""
        stream = asyncio.ensure_future(self._stream(payload, on_text, in_bursts))
        try:
            while not (await asyncio.wait([stream], timeout=PING_EVERY_SECONDS))[0]:
                await self.version()
            return stream.result()
        finally:
            stream.cancel()
            await asyncio.gather(stream, return_exceptions=True)

    async def _stream(
        self, payload: Mapping[str, Any], on_text: OnTokens, in_bursts: bool
    ) -> Outcome:
        patient = httpx.Timeout(None, connect=CONNECT_SECONDS)
        model, outcome = payload["model"], None
        calls: list[ToolCall] = []

        def take(line: bytes) -> Outcome | None:
            words, thoughts, outcome = self._read_line(line, model, calls)
            if words or thoughts:
                on_text(words, thoughts)
            return outcome

        with self._explained():
            async with self._http.stream(
                "POST", "/api/chat", json=payload, timeout=patient
            ) as response:
                if not response.is_success:
                    await response.aread()
                    raise refusal(self.address, response.status_code, response.text, model)
                # Split by hand: aiter_lines() also breaks at U+0085, which Ollama sends raw.
                unfinished, asked_at, worked = b"", time.monotonic(), time.process_time()
                async for data in response.aiter_bytes():
                    *lines, unfinished = (unfinished + data).split(b"\n")
                    for line in filter(bytes.strip, lines):
                        outcome = take(line)
                    ran_dry = time.monotonic() - asked_at > _WAITED_SECONDS
                    if in_bursts and ran_dry and outcome is None:
                        before, worked = worked, time.process_time()
                        fitting = min((worked - before) / _SHARE_OF_A_CORE, _LONGEST_GATHER)
                        await asyncio.sleep(max(fitting, _GATHER_SECONDS))
                    asked_at = time.monotonic()
                if unfinished.strip():
                    outcome = take(unfinished)
        if outcome is None:
            raise broke_off()
        return outcome

    def _read_line(
        self, line: bytes, model: str, calls: list[ToolCall]
    ) -> tuple[str, str, Outcome | None]:
        """Its words and thoughts, and the outcome if it is the last."""
        try:
            chunk = json.loads(line)
            if "error" in chunk.keys():  # noqa: SIM118  (only an object has keys)
                raise failure(str(chunk["error"]), model)
            message = chunk.get("message") or {}
            words, thoughts = ("" + (message.get(key) or "") for key in ("content", "thinking"))
            for call in message.get("tool_calls") or ():
                function = call["function"]
                calls.append(ToolCall(str(function["name"]), dict(function.get("arguments") or {})))
            return words, thoughts, _outcome(chunk, calls) if chunk.get("done") else None
        except _MISSHAPEN as error:
            raise unreadable(self.address, line[:80].decode(errors="replace")) from error

    async def _call(
        self, method: str, path: str, model: str = "", more: Mapping[str, object] | None = None
    ) -> dict[str, Any]:
        with self._explained():
            body = {"model": model, **(more or {})} if model else None
            response = await self._http.request(method, path, json=body)
        if not response.is_success:
            raise refusal(self.address, response.status_code, response.text, model)
        try:
            return {**response.json()} if method != "DELETE" else {}
        except _MISSHAPEN as error:
            raise unreadable(self.address, response.text) from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            trouble = (
                tr(
                    "Ollama at {address} has a certificate that this computer does not trust.",
                    address=self.address,
                )
                if "certificate" in str(error).lower()
                else tr(
                    "Ollama does not answer at {address}. Start it, or check its address.",
                    address=self.address,
                )
            )
            raise UnreachableError(trouble, Remedy.RETRY) from error
        except httpx.TransportError as error:
            raise UnreachableError(tr("Ollama stopped responding."), Remedy.RETRY) from error
        except httpx.DecodingError as error:
            raise unreadable(self.address, "") from error


def _outcome(last: Mapping[str, Any], calls: Sequence[ToolCall]) -> Outcome:
    tokens, nanoseconds = int(last.get("eval_count", 0)), int(last.get("eval_duration", 0))
    return Outcome(
        prompt_tokens=int(last.get("prompt_eval_count", 0)),
        reply_tokens=tokens,
        tokens_per_second=tokens * 1e9 / nanoseconds if nanoseconds and tokens > 1 else 0,
        cut_short=last.get("done_reason") == "length",
        tool_calls=tuple(calls),
    )
