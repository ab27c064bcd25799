"""The tools that need nothing set up."""

from collections.abc import Callable

from inglenook.gateway.gateway import Gateway
from inglenook.store.settings import Settings
from inglenook.tools.calculator import Calculator
from inglenook.tools.file_search import FileSearch
from inglenook.tools.tables import TableQuery
from inglenook.tools.tool import Tool
from inglenook.tools.web.page import WebPage
from inglenook.tools.web.search import WebSearch


def built_in_tools(settings: Callable[[], Settings], gateway: Gateway) -> list[Tool]:
    return [
        Calculator(),
        TableQuery(),
        FileSearch(gateway.embedder),
        WebSearch(settings),
        WebPage(settings),
    ]
