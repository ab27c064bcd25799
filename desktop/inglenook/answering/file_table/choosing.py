"""Whether a question is answered with a table, and from which files."""

from dataclasses import dataclass

from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent
from inglenook.context.file_names import in_named_folder
from inglenook.documents.tables import is_table
from inglenook.store.parts import FileTable
from inglenook.store.records import Attachment, Message, Thread
from inglenook.store.store import Store

FEWEST_FILES = 3  # two are better compared in words


@dataclass(frozen=True, slots=True)
class TableJob:
    files: list[Attachment]
    earlier: FileTable | None = None  # that is added to
    stopped: FileTable | None = None  # an unfinished answer to the same question
    is_of_space: bool = False


def job_for(
    store: Store, thread: Thread, question: Message, intent: Intent, *, is_forced: bool
) -> TableJob | None:
    own, messages = list(question.attachments), store.messages
    if not (is_forced or intent.wants_table or (own and not question.content.strip())):
        return None
    earlier, stopped = messages.last_file_table(question.parent_id or ""), None
    for version in map(messages.get, messages.children(thread.id, question.id)):
        stopped = (version and version.file_table) or stopped
    stopped = stopped if stopped and not stopped.is_whole else None
    before, shared = (
        messages.all_attached(question.parent_id or ""),
        store.space_files.used_by(thread),
    )
    adds = len(own) < FEWEST_FILES or intent.lacks_subject or not question.content.strip()
    if earlier and earlier.rows and adds:
        listed = {(row.name, row.digest) for row in earlier.rows}
        files = [each for each in (*before, *shared) if (each.name, each.digest) in listed]
        return TableJob(list(dict.fromkeys([*files, *own])), earlier, stopped)
    if not (is_forced or intent.wants_table):
        return None
    files = in_named_folder(own or before or shared, question.content)
    if is_forced and not files:
        raise InglenookError("Attach the files first, or ask in a Space that has some.")
    # Spreadsheets are queried instead.
    if is_forced or (len(files) >= FEWEST_FILES and not all(is_table(f.name) for f in files)):
        return TableJob(files, None, stopped, is_of_space=not (own or before) and files == shared)
    return None
