"""PowerPoint 97 to 2003."""

from inglenook.common.phrases import Say
from inglenook.documents.file import File
from inglenook.documents.office.conversion import converted
from inglenook.documents.reading import Reading


def recognises(file: File) -> bool:
    return "PowerPoint Document" in file.streams


def read(file: File) -> Reading:
    reading = Reading(notes=[Say.ONLY_WORDS_READ()])
    reading.text = converted(file, file.data, "ppt", reading)
    return reading
