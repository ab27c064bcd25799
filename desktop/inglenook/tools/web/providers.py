"""Web search, through Ollama's hosted service or the user's SearXNG. Results are only ever text."""

import asyncio
import json
import re
from typing import Any

import httpx

from inglenook.common.errors import InglenookError
from inglenook.common.network import USER_AGENT, options_for
from inglenook.common.translation import tr
from inglenook.store.parts import Citation
from inglenook.store.secrets import SEARCH_KEY, read_secret
from inglenook.store.settings import Settings

OLLAMA_SEARCH_URL = "https://ollama.com/api/web_search"
MAX_RESULTS = 5
MAX_REPLY_BYTES = 10_000_000
PATIENCE_SECONDS = 30  # a search engine that asks others can take over ten
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f]{1,2000}")
_REFUSALS = {
    ("ollama", 401): tr("ollama.com did not accept the key."),
    ("ollama", 403): tr("ollama.com did not accept the key."),
    (
        "searxng",
        403,
    ): tr("That SearXNG does not allow JSON results. See search.formats in its settings."),
    ("ollama", 429): tr("There were too many searches for now."),
    ("searxng", 429): tr("There were too many searches for now."),
}


async def search_web(settings: Settings, query: str) -> list[Citation]:
    try:
        request = await _request(settings, query)
        request.headers["User-Agent"] = USER_AGENT
        # No redirects: the query and the key go to the chosen provider and nowhere else.
        async with (
            asyncio.timeout(PATIENCE_SECONDS),
            httpx.AsyncClient(
                **options_for(str(request.url)), timeout=httpx.Timeout(None, connect=10)
            ) as http,
        ):
            response, body = await http.send(request, stream=True), bytearray()
            if not response.is_success:
                usual = tr("The provider answered {status_code}.", status_code=response.status_code)
                status = (settings.search_provider, response.status_code)
                raise InglenookError(_REFUSALS.get(status, usual))
            async for data in response.aiter_bytes():
                body += data
                if len(body) > MAX_REPLY_BYTES:
                    raise InglenookError(tr("The provider's reply is too large."))
        return _citations(json.loads(body)["results"] or [])
    except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
        raise InglenookError(tr("The SearXNG address in Settings is not a web address.")) from error
    except TimeoutError as error:
        raise InglenookError(
            tr(
                "The provider did not answer within {patience_seconds} seconds.",
                patience_seconds=PATIENCE_SECONDS,
            )
        ) from error
    except httpx.HTTPError as error:
        raise InglenookError(tr("The provider cannot be reached. You may be offline.")) from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InglenookError(tr("The provider's reply is not search results.")) from error


async def _request(settings: Settings, query: str) -> httpx.Request:
    if settings.search_provider == "searxng":
        address = settings.searxng_address.rstrip("/").removesuffix("/search")
        address = address if "://" in address else f"http://{address}"
        return httpx.Request("GET", f"{address}/search", params={"q": query, "format": "json"})
    key = await asyncio.to_thread(read_secret, SEARCH_KEY)
    if not key:
        raise InglenookError(tr("There is no key for Ollama's search in Settings."))
    body = {"query": query, "max_results": MAX_RESULTS}
    return httpx.Request(
        "POST", OLLAMA_SEARCH_URL, json=body, headers={"Authorization": f"Bearer {key}"}
    )


def _citations(results: list[dict[str, Any]]) -> list[Citation]:
    def line(value: object, limit: int) -> str:
        return (
            " ".join(str(value or "")[: limit * 2].split())[:limit]
            .encode(errors="replace")
            .decode()
        )

    citations = {
        url: Citation(line(result.get("title"), 150) or url, url, line(result.get("content"), 2000))
        for result in results
        if _WEB_ADDRESS.fullmatch(url := line(result.get("url"), 2100))
    }
    return list(citations.values())[:MAX_RESULTS]
