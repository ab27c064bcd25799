"""Builds the parts. The window and the commands talk to this, on the loop that made it."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from inglenook.answering.personas import Persona, Personas
from inglenook.chats.attachments import Attachments
from inglenook.chats.drafts import Drafts
from inglenook.chats.editing import ThreadEditor
from inglenook.chats.opening import Threads
from inglenook.chats.trash import Trash
from inglenook.chats.updates import (
    BranchChanged,
    ChangedElsewhere,
    ListChanged,
    PersonaRenamed,
    PersonasChanged,
    SpaceFilesChanged,
    TextsChanged,
)
from inglenook.common.errors import InglenookError, file_error
from inglenook.common.events import Emit, Event, Remembered
from inglenook.common.paths import Home, in_home
from inglenook.common.translation import tr
from inglenook.composer.auto import usable
from inglenook.composer.scopes import Scopes
from inglenook.documents.ocr.reader import OcrReader
from inglenook.gateway.gateway import Gateway
from inglenook.media.audio.transcriber import Transcriber
from inglenook.spaces.documents import SpaceDocuments
from inglenook.spaces.spaces import Spaces
from inglenook.store import secrets
from inglenook.store.blobs import FolderBlobs
from inglenook.store.database import Database
from inglenook.store.privacy import make_private
from inglenook.store.scratch import sweep_scratch
from inglenook.store.settings import SettingsChanged, Value, read_settings, save_settings
from inglenook.store.store import Store
from inglenook.sync.client import Sync
from inglenook.sync.links import Links

if TYPE_CHECKING:
    from inglenook.answering.file_table.service import FileTables
    from inglenook.answering.intent.understanding import Understanding
    from inglenook.answering.queued import QueuedQuestions
    from inglenook.answering.runner import Runner
    from inglenook.answering.services import Services
    from inglenook.answering.setup_maker import SetupMaker
    from inglenook.answering.text_changes import TextChanges
    from inglenook.chats.edited_texts import EditedTexts
    from inglenook.chats.file_search import FileSearch
    from inglenook.chats.housekeeping import Housekeeping
    from inglenook.chats.message_editing import MessageEditor
    from inglenook.chats.search import Search
    from inglenook.context.source import Source
    from inglenook.gateway.install.installer import Installer
    from inglenook.gateway.overview import Overview
    from inglenook.intents.classifier import Classifier
    from inglenook.memory.remembering import MemoryRecall
    from inglenook.memory.review import Review
    from inglenook.spaces.indexer import Indexer
    from inglenook.spaces.page import SpacePages
    from inglenook.talking.talks import Talks
    from inglenook.tools.mcp.servers import McpServers
    from inglenook.tools.tool import Tool
    from inglenook.transfer.transfer import Transfer

_WORTH_SYNCING = (
    ListChanged | BranchChanged | PersonasChanged | SpaceFilesChanged | Remembered | TextsChanged
)


class Engine:
    def __init__(self, home: Home, emit: Emit = lambda _: None) -> None:
        try:
            home.create()
        except OSError as error:
            raise file_error(tr("Could not create {root}", root=home.root), error) from error
        self.home = home
        if home.restoring.exists():
            from inglenook.transfer.restore import finish_restoring

            finish_restoring(home)
        for folder in (home.root, home.backups):
            sweep_scratch(folder)
        make_private(home)
        self.settings, self.settings_fault = read_settings(home.settings)
        self._listener = emit
        emit = self._emit
        self._files = FolderBlobs(home.attachments)
        disk = Store(Database(home.database, home.backups), self._files, home.recall_index)
        self._erased_at_launch = disk.erased.latest()
        self.gateway = Gateway(home, self.settings, disk.db, emit)
        self.personas = Personas(home.personas)
        self.scopes = scopes = Scopes(disk.db, self._usable_names)
        self.transcriber = Transcriber(home, lambda: self.settings)
        self.ocr = OcrReader()

        self.threads = threads = Threads(disk, scopes, emit)
        self.editor = ThreadEditor(threads, scopes, emit)
        self.drafts = Drafts(threads)
        self.attachments = Attachments(threads, self.transcriber, self.ocr)
        self.space_documents = SpaceDocuments(
            home, disk, self.ocr, self.transcriber, lambda: self.settings.max_upload_bytes, emit
        )
        self.spaces = Spaces(disk, self.editor, self.space_documents, scopes, emit)

        self.trash = Trash(threads, lambda thread_id: self.runner.end_work(thread_id), emit)
        links = Links(
            disk,
            self._files,
            self.scopes.cache,
            lambda: self.personas.folder,
            self.trash.erase,
            self.space_documents.erase,
            self._show_pulled,
        )
        self.sync = Sync(links, emit)
        self.scopes.cache.on_pending = self.sync.soon
        self._apply_settings()
        with suppress(InglenookError):  # on a full disk the chats can still be read
            disk.messages.mark_abandoned()
            self.scopes.note_launch()

    # The rest is loaded at its first use, so that the last chat can be shown sooner.

    @cached_property
    def installer(self) -> "Installer":
        from inglenook.gateway.install.installer import Installer

        return Installer(self.home, self.gateway)

    @cached_property
    def indexer(self) -> "Indexer":
        from inglenook.spaces.indexer import Indexer

        disk, files = self.threads.disk, self.space_documents
        return Indexer(disk, files, self.gateway, self.classifier)

    @cached_property
    def transfer(self) -> "Transfer":
        from inglenook.transfer.transfer import Transfer

        return Transfer(self.home, self.threads, lambda: self.settings.max_upload_bytes, self._emit)

    @cached_property
    def classifier(self) -> "Classifier":
        from inglenook.intents.classifier import Classifier

        return Classifier(self.threads.disk.recall)

    @cached_property
    def understanding(self) -> "Understanding":
        from inglenook.answering.intent.understanding import Understanding

        return Understanding(self.gateway, self.classifier)

    @cached_property
    def search(self) -> "Search":
        from inglenook.chats.search import Search

        return Search(self.threads)

    @cached_property
    def file_search(self) -> "FileSearch":
        from inglenook.chats.file_search import FileSearch

        return FileSearch(self.threads)

    @cached_property
    def messages(self) -> "MessageEditor":
        from inglenook.chats.message_editing import MessageEditor

        return MessageEditor(self.threads, self.scopes, self.runner.end_work_on, self._emit)

    @cached_property
    def edited_texts(self) -> "EditedTexts":
        from inglenook.chats.edited_texts import EditedTexts

        return EditedTexts(self.threads, self._emit)

    @cached_property
    def talks(self) -> "Talks":
        from inglenook.talking.talks import Talks

        return Talks(self.transcriber)

    @cached_property
    def text_changes(self) -> "TextChanges":
        from inglenook.answering.text_changes import TextChanges

        return TextChanges(self._services, self.runner.without_idle_work)

    @cached_property
    def queued(self) -> "QueuedQuestions":
        from inglenook.answering.queued import QueuedQuestions

        return QueuedQuestions(self.threads, self.runner, self._emit)

    @cached_property
    def space_pages(self) -> "SpacePages":
        from inglenook.spaces.page import SpacePages

        return SpacePages(self.threads.disk, self.indexer, self.space_documents.media, self.gateway)

    @cached_property
    def overview(self) -> "Overview":
        from inglenook.gateway.overview import Overview

        return Overview(self.gateway)

    @cached_property
    def housekeeping(self) -> "Housekeeping":
        from inglenook.chats.housekeeping import Housekeeping

        return Housekeeping(
            self.home,
            self.threads.disk,
            self._files,
            self.trash,
            self.search,
            self.transfer.erase_from_backups,
            self._emit,
        )

    @cached_property
    def memories(self) -> "MemoryRecall":
        from inglenook.memory.remembering import MemoryRecall

        return MemoryRecall(self.threads.disk, self.understanding.classify, self._emit)

    @property
    def memory_review(self) -> "Review":
        return self.memories.review

    @cached_property
    def tools(self) -> list["Tool"]:
        from inglenook.tools.built_in import built_in_tools

        return built_in_tools(lambda: self.settings, self.gateway)

    @cached_property
    def mcp(self) -> "McpServers":
        from inglenook.tools.mcp.servers import McpServers

        return McpServers(self.home, self._emit)

    @cached_property
    def sources(self) -> list["Source"]:
        from inglenook.context import built_in_sources

        return built_in_sources(self.transcriber, self.ocr, self.memories)

    @cached_property
    def setups(self) -> "SetupMaker":
        from inglenook.answering.setup_maker import SetupMaker

        return SetupMaker(
            self.threads, self.gateway, self.personas, self.tools, self.mcp, lambda: self.settings
        )

    @cached_property
    def file_tables(self) -> "FileTables":
        from inglenook.answering.file_table.service import FileTables

        return FileTables(self._services, self.messages)

    @cached_property
    def runner(self) -> "Runner":
        from inglenook.answering.runner import Runner

        return Runner(self._services, self.scopes, lambda thread: self.queued.after_answer(thread))

    @cached_property
    def _services(self) -> "Services":
        from inglenook.answering.model_calls import ModelCalls
        from inglenook.answering.services import Services

        return Services(
            self.threads,
            self.editor,
            self.gateway,
            self.setups,
            ModelCalls(self.gateway),
            self.sources,
            self.transcriber,
            self.ocr,
            self.memories,
            self.space_documents,
            self.indexer,
            self.understanding,
        )

    async def __aenter__(self) -> "Engine":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def change_settings(self, changes: Mapping[str, Value]) -> None:
        password = ""
        if typed := str(changes.get("ollama_address", "")):
            from inglenook.gateway.server import address

            key, (_, password) = address.password_key(typed), address.login_in(typed) or ("", "")
            if password:
                await asyncio.to_thread(secrets.write_secret, key, password)
            changes = {**changes, "ollama_address": address.without_password(typed)}
        self._save_settings(changes)
        await self.gateway.configure(self.settings, new_password=bool(password))
        self._emit(PersonasChanged())

    def save_persona(self, persona: Persona, old_name: str = "") -> None:
        """Renaming one of the user's own takes the chats and Spaces that use it along."""
        renamed = old_name and old_name.casefold() != persona.name.casefold()
        if renamed and persona.name.casefold() in {p.name.casefold() for p in self.personas.all()}:
            raise InglenookError(
                tr("There is already a persona named “{persona}”.", persona=persona.name)
            )
        self.personas.save(persona)
        if renamed and self.personas.remove(old_name):
            for store in self.threads.stores:
                store.rename_persona(old_name, persona.name)
            self._emit(PersonaRenamed(old_name, persona.name))
            if self.settings.default_persona.casefold() == old_name.casefold():
                self._save_settings({"default_persona": persona.name})
        self._emit(PersonasChanged())

    def remove_persona(self, name: str) -> None:
        self.personas.remove(name)
        self._emit(PersonasChanged())

    async def close(self) -> None:
        try:
            self.talks.end()
            await self.runner.close()
            await self.ocr.close()
            await self.housekeeping.stop()
            await self.mcp.close()
            self.threads.unfinished.close()
            await self.trash.close()
            await self.messages.close()
            await self.space_documents.close()
            await self.sync.close()
            with suppress(InglenookError):
                self.scopes.close()
                # A command that deleted nothing does not wait for what others left.
                if self.threads.disk.erased.latest() > self._erased_at_launch:
                    await self.housekeeping.finish_erasing()
        finally:
            await self.gateway.close()
            for store in self.threads.stores:
                store.close()

    def _emit(self, event: Event) -> None:
        self._listener(event)
        if isinstance(event, _WORTH_SYNCING):
            self.sync.soon()

    def _show_pulled(self) -> None:
        for event in (ChangedElsewhere(), ListChanged(), PersonasChanged(), SpaceFilesChanged()):
            self._listener(event)

    def _save_settings(self, changes: Mapping[str, Value]) -> None:
        self.settings = save_settings(self.home.settings, changes)
        self._apply_settings()
        self._emit(SettingsChanged(self.settings))

    def _apply_settings(self) -> None:
        folder = self.settings.personas_dir
        self.personas.folder = in_home(folder) if folder else self.home.personas
        self.attachments.size_limit = self.settings.max_upload_bytes
        with suppress(InglenookError):  # it is tried again at the next launch
            self.scopes.note_search_provider(is_set_up=self.settings.can_search)

    def _usable_names(self) -> list[str]:
        return [model.name for model in usable(self.gateway.models, self.settings)]
