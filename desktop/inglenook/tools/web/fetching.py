"""Fetching a web page without reaching into the user's own network, and finding its words."""

import asyncio
import re
import socket
from contextlib import aclosing
from typing import NamedTuple

import httpx

from inglenook.common.errors import InglenookError
from inglenook.common.network import USER_AGENT, is_public, names_private_host, options_for
from inglenook.common.translation import tr

MAX_PAGE_BYTES = 10_000_000
MAX_REDIRECTS = 5
PATIENCE_SECONDS = 30
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,text/plain,application/pdf,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
_AROUND_THE_TEXT = "//nav|//script|//noscript|//iframe|//svg|//img|//body/footer"


class Page(NamedTuple):
    content: bytes
    media_type: str
    charset: str | None


async def fetch(address: str, *, typed: bool) -> Page:
    """`typed` by the user, who may name a private host."""
    try:
        url = httpx.URL(address)
        own = (url.host, url.port) if typed and names_private_host(url.host) else None
        async with asyncio.timeout(PATIENCE_SECONDS):
            for _ in range(MAX_REDIRECTS + 1):
                reply = await _get(url, may_be_private=(url.host, url.port) == own)
                if isinstance(reply, Page):
                    return reply
                url = url.join(reply)
    except (httpx.InvalidURL, UnicodeError, OverflowError) as error:
        raise InglenookError(tr("That is not a web address.")) from error
    except (TimeoutError, httpx.TimeoutException) as error:
        raise InglenookError(
            tr(
                "The site did not answer within {patience_seconds} seconds.",
                patience_seconds=PATIENCE_SECONDS,
            )
        ) from error
    except (httpx.HTTPError, OSError) as error:
        raise InglenookError(tr("The site cannot be reached. You may be offline.")) from error
    raise InglenookError(tr("The page redirects too many times."))


async def addresses_of(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


async def _get(url: httpx.URL, *, may_be_private: bool) -> Page | str:
    """The page, or where it redirects to."""
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise httpx.InvalidURL(str(url))
    addresses = await addresses_of(host := url.raw_host.decode())
    if not may_be_private and not all(map(is_public, addresses)):
        raise InglenookError(tr("The link leads to a private address that you did not type."))
    options, headers = options_for(str(url)), _HEADERS | {"Host": url.netloc.decode()}
    # To an address that was checked, since a second lookup could give another. A proxy needs names.
    *others, last = [url] if options["proxy"] else [url.copy_with(host=a) for a in addresses[:4]]
    async with httpx.AsyncClient(**options, timeout=httpx.Timeout(None, connect=7)) as http:

        async def sent(to: httpx.URL) -> Page | str:
            request = http.build_request("GET", to, headers=headers)
            request.extensions["sni_hostname"] = host
            async with aclosing(await http.send(request, stream=True)) as response:
                is_redirect = response.has_redirect_location
                return response.headers["Location"] if is_redirect else await _page(response)

        for target in others:
            try:
                return await sent(target)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await sent(last)


async def _page(response: httpx.Response) -> Page:
    if not response.is_success:
        raise InglenookError(
            tr("The site answered {status_code}.", status_code=response.status_code)
        )
    # Anything else could unpack to any size at once.
    if response.headers.get("Content-Encoding", "gzip").lower() not in ("gzip", "identity", ""):
        raise InglenookError(tr("The page is packed in a way that was not asked for."))
    content = bytearray()
    async for data in response.aiter_bytes():
        content += data
        if len(content) > MAX_PAGE_BYTES:
            raise InglenookError(
                tr("The page is over {max_page_bytes} MB.", max_page_bytes=MAX_PAGE_BYTES // 10**6)
            )
    media_type = response.headers.get("Content-Type", "text/html").partition(";")[0].lower()
    return Page(bytes(content), media_type, response.charset_encoding)


def words_of(page: Page) -> tuple[str, str]:
    """Its title and its text. This blocks."""
    from lxml import html

    from inglenook.documents import readers, text, web_page
    from inglenook.documents.file import DAMAGE, File
    from inglenook.documents.office.html import parsed_html
    from inglenook.documents.reading import Reading

    if "html" not in page.media_type:
        return "", readers.read(tr("The page"), page.content).text
    try:
        markup = page.content.decode(page.charset or "")
    except (LookupError, UnicodeError):
        markup = text.decoded(page.content, Reading())
    try:
        tree = parsed_html(markup)
        for element in tree.xpath(_AROUND_THE_TEXT):
            element.drop_tree()
        for link in tree.iter("a"):
            link.attrib.pop("href", None)  # they cannot be followed, and would fill the room
        main = next((each for each in tree.iter("main") if each.text_content().strip()), tree)
        file = File(tr("The page"), page.content, "", readers.read, 0)
        words = web_page.page_text(file, html.tostring(main, encoding="unicode"), Reading())
    except DAMAGE as error:
        raise InglenookError(tr("The page is damaged.")) from error
    if not words.strip():
        raise InglenookError(tr("The page shows no text without a browser."))
    return tree.findtext("head/title") or "", re.sub(r"\n{3,}", "\n\n", words.strip())
