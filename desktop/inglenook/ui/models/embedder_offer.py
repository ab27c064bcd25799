"""Offers the model that finds by meaning, where words alone are being used."""

from functools import partial

from inglenook.common.progress import file_size
from inglenook.common.translation import tr
from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.models.downloads import Downloads, title_for
from inglenook.ui.widgets.notice import Notice

_OFFER = tr(
    "Get a small search model, so that Inglenook understands what you ask in "
    "more languages, and “Can I bring my dog?” also finds “Pets are forbidden”."
)


def offer_embedder(notice: Notice, client: EngineClient) -> None:
    get = partial(Downloads(client).model, EMBEDDER.tag)
    notice.say(_OFFER, tr("Get it ({size})", size=file_size(EMBEDDER.size)), get, calm=True)


class EmbedderOffer(Notice):
    """For a dialog, which hides the window's own word on the download."""

    def __init__(self, client: EngineClient) -> None:
        super().__init__(closable=False)
        self._client = client
        self._is_wanted = self._was_tried = False
        client.downloads.changed.connect(self._refresh)

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._refresh()

    def _refresh(self) -> None:
        client, downloads = self._client, self._client.downloads
        if not self._is_wanted or any("embedding" in m.capabilities for m in client.installed):
            self.hide()
        elif downloads.holds(title_for(EMBEDDER.tag)):
            self._was_tried = True
            figures = downloads.progress.figures if downloads.progress else ""
            self.say(tr("Downloading the search model. {figures}", figures=figures), calm=True)
        elif self._was_tried and downloads.failed and downloads.ending:
            self.say(downloads.ending.text, tr("Retry"), downloads.resume)
        else:
            offer_embedder(self, client)
