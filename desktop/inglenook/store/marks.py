"""The numbers that a chat's answers cite their sources by. One mark means one source throughout."""

import threading
from collections.abc import Iterable
from dataclasses import replace

from inglenook.store.parts import Citation
from inglenook.store.records import Message


class Marks:
    """Safe to use from workers."""

    def __init__(self, answers: Iterable[Message] = ()) -> None:
        cited = (each for answer in answers for each in (*answer.citations, *answer.sources))
        urls = {each.mark: each.url for each in cited}  # older answers each began at 1
        self._by_url = {url: mark for mark, url in urls.items()}
        self._last = max(urls, default=0)
        self._lock = threading.Lock()

    def of(self, url: str) -> int:
        with self._lock:
            if url not in self._by_url:
                self._by_url[url] = self._last = self._last + 1
            return self._by_url[url]

    def known(self, url: str) -> int:
        """0 if it has none yet."""
        return self._by_url.get(url, 0)

    def given_to(self, citation: Citation) -> Citation:
        return replace(citation, mark=self.of(citation.url))
