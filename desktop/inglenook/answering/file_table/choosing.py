"""Whether a question is answered with a table, and from which files."""

from dataclasses import dataclass

from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent
from inglenook.common.translation import tr
from inglenook.context.file_names import named_apart
from inglenook.documents.tables import is_table
from inglenook.store.parts import FileTable
from inglenook.store.records import FEW_FILES, Attachment, Message, Thread
from inglenook.store.store import Store

FEWEST_FILES = 3  # two are better compared in words


@dataclass(frozen=True, slots=True)
class TableJob:
    files: tuple[Attachment, ...]
    earlier: FileTable | None = None  # that is added to
    stopped: FileTable | None = None  # an unfinished answer to the same question
    is_of_space: bool = False


def job_for(
    store: Store, thread: Thread, question: Message, intent: Intent, *, is_forced: bool
) -> TableJob | None:
    own, messages, is_bare = (
        list(question.attachments),
        store.messages,
        not question.content.strip(),
    )
    is_wanted = is_forced or intent.wants_table or (intent.adds_up and len(own) > FEW_FILES)
    if not (is_wanted or (own and is_bare)):
        return None
    earlier, stopped = messages.last_file_table(question.parent_id or ""), None
    for version in map(messages.get, messages.children(thread.id, question.id)):
        stopped = (version and version.file_table) or stopped
    stopped = stopped if stopped and not stopped.is_whole else None
    before, shared = (
        messages.all_attached(question.parent_id or ""),
        store.space_files.used_by(thread),
    )
    if earlier and earlier.rows and (not own or intent.lacks_subject or is_bare):
        listed = {row.digest for row in earlier.rows}
        had = [each for each in before if each.digest in listed]
        # A table of a Space follows the Space, as its files change.
        is_of_space = not listed.issubset({"", *(each.digest for each in had)})
        files = named_apart(list(dict.fromkeys([*shared * is_of_space, *had, *own])))
        return TableJob(files, earlier, stopped, is_of_space)
    files = named_apart(own or before or shared)
    if is_forced and not files:
        raise InglenookError(tr("Attach the files first, or ask in a Space that has some."))
    # Spreadsheets are queried instead.
    suit = len(files) >= FEWEST_FILES and not all(is_table(each.name) for each in files)
    if is_forced or (is_wanted and suit):
        return TableJob(files, None, stopped, is_of_space=not (own or before))
    return None
