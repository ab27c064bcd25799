"""What has been typed and attached in a chat, but not sent."""

from inglenook.chats.opening import Threads
from inglenook.store.records import Draft, Message, Thread


class Drafts:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads

    def get(self, thread: Thread) -> Draft:
        return self._threads.store_of(thread.id).drafts.get(self._threads.latest(thread).draft_key)

    def save(self, thread: Thread, draft: Draft) -> None:
        self._put(thread, draft)
        self._threads.leave_off_at(self._threads.latest(thread))

    def edit_of(self, message: Message) -> Draft:
        """As far as the user had got with it, or else empty."""
        return self._threads.store_of(message.thread_id).drafts.get(message.edit_key)

    def save_edit(self, message: Message, draft: Draft) -> None:
        store = self._threads.store_of(message.thread_id)
        is_changed = draft != Draft(message.content, message.attachments)
        is_wanted = is_changed and store.threads.get(message.thread_id)
        store.drafts.put(message.edit_key, draft if is_wanted else Draft())

    def save_options(self, thread: Thread) -> None:
        if self._threads.find(thread.id) is None:
            self._threads.store_of(thread.id).drafts.put_options(thread.draft_key, thread.options)

    def add(self, thread: Thread, late: Draft) -> None:
        """For a file or a dictation that was not ready when the user moved on to another chat."""
        draft = self.get(thread)
        text = " ".join(filter(None, [draft.text, late.text]))
        self._put(thread, Draft(text, draft.attachments + late.attachments))

    def _put(self, thread: Thread, draft: Draft) -> None:
        self._threads.store_of(thread.id).drafts.put(self._threads.latest(thread).draft_key, draft)
