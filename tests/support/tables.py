"""A file's tables, loaded in this process."""

from inglenook.store.blobs import MemoryBlobs, Rendition
from inglenook.store.records import Attachment, Kind
from inglenook.tools.tables.database import Database


def database_with(content, name, rendition=Rendition.ORIGINAL):
    blobs, file = MemoryBlobs(), Attachment("d", name, Kind.TEXT, 1)
    blobs.write("d", rendition, content.encode() if isinstance(content, str) else content)
    (database := Database(blobs)).offer([file])
    return database, database.tables_of(file)
