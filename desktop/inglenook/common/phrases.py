"""Steps and notes. A kind and its figures are stored, and are worded whenever they are read."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, unique
from typing import Any, cast

from inglenook.common.translation import FORMS, Message, Words

_COUNTED = re.compile(r"\{(\w+):([a-z ]+)\}")
_MISSHAPEN = (KeyError, TypeError, ValueError, AttributeError)  # from a later version, by sync
_WORDS = "words"  # the kind of any other message, which is stored with its English


class Phrase(Words):
    """Words whose kind has a name that lasts."""

    kind: str

    def __new__(cls, kind: str, figures: Mapping[str, Any]) -> "Phrase":
        try:
            phrase = super().__new__(cls, Say[kind.upper()].message, figures)
        except _MISSHAPEN:
            name = re.sub(r"[\W_]+", " ", kind).capitalize()
            phrase = super().__new__(cls, Message(name), figures)
        phrase.kind = kind
        return phrase

    def __reduce__(self) -> tuple[Any, ...]:
        return Phrase, (self.kind, self.figures)


@unique
class Say(Enum):
    """The names are stored, so none may change. After a colon comes a noun, or one of `FORMS`."""

    TEXT = "{text}"  # that is not ours, or was stored as words
    LINE = "{text:line}"
    PARAGRAPHS = "{texts:paragraphs}"
    LINES = "{texts:lines}"
    LIST = "{texts:list}"
    ASIDE = "{texts:aside}"

    # What was gathered
    TRANSCRIBED = "Transcribed {name}"
    DESCRIBED = "{model} described {name}"
    READ_DESCRIPTION = "Read the description of {name}"
    READ_SCANS = "{model} read the scans in {name}"
    READ_PRINT = "Read {count:scanned page} of {name}"
    MAY_MISREAD = "A faint or blurred figure can be misread. Click the file to see its pages."
    READ_TEXT_IN = "Read the text in {name}"
    READ_SOME_TEXT_IN = "Read only the start of the text in {name}"
    ONLY_TEXT_READ = "Could not look at {name}, so the answer is from its text alone"
    READ_SMALL_PRINT = "{model} read the small print in {name}"
    ILLEGIBLE = "“{name}” is in handwriting, is blurred, or is in an alphabet that needs a model."
    PARTLY_LEGIBLE = "Could not read all of the text in {name}"
    SCANS_UNREAD = "Could not read the scanned pages of {name}"
    WHICH_PAGES = "Not read: p. {pages:list}. {why}"
    PARTLY_READ = "{name}: {notes:sentences}"
    PICTURES_UNREAD = "{count:picture} not read."
    TO_SHOW_PICTURES = "To have a model look at one, click the file and choose “Attach a picture”."
    USED_ABOUT_ME = "Used “About me”"
    USED_MEMORIES = "Used {count:memory}"
    FORGOT = "Forgot “{text}”"
    FORGOT_NOTHING = "Forgot nothing: no one memory matched"
    SEE_MEMORIES = "Type /remember to see or change what is remembered."
    MEMORY_FROM = "{text}\nFrom “{chat}”"
    READ_TABLE = "Read {name} as a table of {rows:row}"
    READ_TABLE_WITH_NOTES = "Read {name} as a table of {rows:row}. {notes:sentences}"
    NO_TABLE = "Could not calculate with {name}: {why}"
    READ_SOME = "Read {read} of {total:passage}"
    READ_PASSAGES = "{some}: {places:list}{limits:aside}"
    NO_PASSAGE_OF = "No passage of {names:list} matched{limits:aside}"
    NO_PASSAGE = "No passage of your files matched{limits:aside}"
    USE_ITS_WORDS = "Use the document's own words, or click “Read all of it”."
    FILES_UNSEARCHED = "{count:file} not searched"
    SCANS_UNSEARCHED = "{count:scanned page} not read"
    BY_WORDS_ALONE = "{share:.0%} searched by words alone for now"
    NOT_SEARCHED = "Not searched: {what}"
    FILES = "{count:file}"
    THE_FOLDER = "the folder “{name}”"
    UNREAD_FILES = "{count:file} that could not be read"
    FILES_UNDER_WAY = "files that are still being read or indexed"
    SEE_FILES = "Press Files, at the top of the chat, to see each one."
    PART_OF_FILE = "{name} from {first} to {last}"
    READ_ALL = "Read all of {names:list} in {steps:step}"
    READING_ALL = "Reading all of {names:list}"
    READING_SCANS = "Reading the scanned pages of {name}"
    LONG_WORK = "{work}. That takes {steps:step}, or roughly {seconds:time}."
    MAY_STOP = "{length} You can stop it and go on later, or ask about one part instead."
    STOPPED_READING = "Stopped. What has been read so far is kept."
    READ_EVERY = "Read {count:file}: {names:some}"
    GAVE_NOTHING = "Nothing came from {count:file}: {names:some}"
    NO_TEXT_IN_IT = "No text was found in it."
    NOTHING_MATCHED = "No part of it matches the question."
    LISTED_FILES = "Listed {shown:,} of {count:file}"
    GOING_THROUGH = "Going through all of {names:list}"
    WENT_THROUGH = "Went through all of {names:list} in {steps:part}"
    PARTS_INCOMPLETE = (
        "Compare this with the original at {places:list}. The model may have left some of it out."
    )
    USED_SOURCES = "Used {count:source}"

    # What a document's reader left out or guessed
    HIDDEN_TEXT = "Hidden text was left out."
    DRAWING_UNREAD = "A drawing or an embedded object was not read. Attach a screenshot of it."
    TICK_BOXES_UNREAD = (
        "The tick boxes and lists of its form were not read. Save it as a PDF to get those."
    )
    SYMBOL_FONT = "It has signs in the Symbol font: μ may read as m. Save it as DOCX to get those."
    ONLY_WORDS_READ = (
        "Only its words were read: no pictures, and no columns of tables. Save it as PPTX to get "
        "those."
    )
    HIDDEN_CELLS = "Hidden rows, columns or sheets were left out."
    FOLDED_ROWS = "Rows that are collapsed or filtered were read too, and marked as out of view."
    CHARTS_UNREAD = "Charts were not read. The cells that they are made from were."
    NO_SAVED_RESULTS = (
        "Some formulas have no saved result. Open the file in Excel, and save it again."
    )
    COVERED_WORDS = "Words that are blacked out or covered were left out."
    FORM_UNREAD = (
        "It is a kind of form whose entries cannot be read. Print it to PDF, and attach that."
    )
    READ_BY_OLD_READER = "An earlier Inglenook read it, and may have missed parts."
    ATTACHMENT_UNREAD = "An attachment was not read. {why}"
    OF_ATTACHMENT = "{name}: {note}"
    ATTACHMENT_HAS_SCANS = "{name} has scanned pages. Save it, and attach it by itself."
    ENCODING_GUESSED = (
        "Read as {encoding}, which is a guess. If letters look wrong, save it as UTF-8."
    )
    LETTERS_LOST = "Some letters could not be read, and show as \ufffd."
    PICTURES_NOT_FETCHED = "Its pictures are not in the file, and were not fetched."
    XLS_PICTURES_UNREAD = "Its pictures were not read. Save it as XLSX to get those."
    INNER_FILES_UNREAD = "The files inside it were not read. Save them, and attach them too."
    LETTERS_UNSURE = "Some letters or signs could not be read for certain."
    PAGE_DAMAGED = "Page {number} is damaged, and was not read."
    READ_SIMPLY = (
        "It is so large that list numbers, equations, merged cells, comments and pictures were not "
        "read. Split it to get those."
    )

    # The same for a table
    FIRST_TABLES_READ = "Only its first {count} tables were read."
    ROW_KEPT = "Kept the row {row}, which is not the sum of those above it."

    NO_NAME = "(no name)"
    OUT_OF_VIEW = (
        "Counted {count:row} that the sheet has collapsed or filtered out of view: {rows:list}."
    )
    HIDDEN_COUNTED = "Counted {count:hidden row}, as the file's own total does: {rows:list}."
    TOTAL_OF_VIEW = "The file's own total, {stated}, is only of the rows in view."
    TOTAL_DIFFERS = (
        "In {column}, the file gives {stated} in the row {row}, but the rows add up to {ours}. "
        "Neither figure is certain."
    )
    MAY_BE_TOTAL = (
        "The row {row} was counted, but may be a total. With it, {column} adds up to {ours}, and "
        "without it to {without}."
    )
    BALANCE = "{column} is a running balance, from {first} to {last}, and has no sum."
    ALSO_A_BALANCE = "{column} is a balance too, and has no sum."
    BALANCES_LEFT_OUT = "Left out {count:row} giving only a balance: {rows:list}."
    BALANCE_DIFFERS = (
        "The file's balance ends at {stated}, but its amounts lead to {ours}. Neither figure is "
        "certain."
    )
    MAY_BE_BALANCE = "The row {row} was counted, but may be the opening balance."
    SIGNED = "In {column}, amounts marked {marks:list} were made negative."
    UNSIGNED = "{column} holds money in and money out with no sign, so its sum is not the net."
    FILLED_DOWN = "In {column}, each label was filled down into the empty cells under it."
    SECTIONS = "The name of each group of rows is in the column {column}."
    SERIAL_DATES = "In {column}, numbers such as {cell} were taken as a spreadsheet's dates."
    TOTALS_LEFT_OUT = "Left out {count:row} of totals, so that nothing counts twice: {rows:list}."
    ABOVE_LEFT_OUT = "Left out what is above the table: {text}."
    UNITS_LEFT_OUT = "Left out the row of units: {text}."
    NO_HEADER = "Found no header, so the columns are numbered."
    BELOW_LEFT_OUT = "Left out what is under the table: {text}."
    HEADERS_LEFT_OUT = "Left out {count:repeat} of the header."
    GUESSED_DECIMALS = (
        "In {column}, {cell} was taken to have decimals, not thousands, which is a guess."
    )
    GUESSED_THOUSANDS = (
        "In {column}, {cell} was taken to have thousands, not decimals, which is a guess."
    )
    GUESSED_DAY_FIRST = (
        "In {column}, {cell} was taken to have the day before the month, which is a guess."
    )
    GUESSED_MONTH_FIRST = (
        "In {column}, {cell} was taken to have the month before the day, which is a guess."
    )
    GUESSED_HOURS = "In {column}, {cell} was taken as hours and minutes, which is a guess."
    MIXED_UNITS = "{column} mixes {units:and}, so its sum may mean nothing."
    PLAIN_NUMBERS = "plain numbers"
    NOT_NUMBERS = "In {column}, counted as empty {count:cell} without a number: {cells:list}."
    NOT_DATES = "In {column}, counted as empty {count:cell} without a date: {cells:list}."
    NOT_TIMES = "In {column}, counted as empty {count:cell} without a time: {cells:list}."
    MODEL_WAS_GIVEN = "The model was given this:"

    # A table from many files
    FILE = "File"
    NOTE = "Note"
    CURRENCY_OF = "Currency of {column}"
    MORE_ROWS = "{count:more row} not shown."
    MADE_TABLE = "Went through {done:,} of {count:file}"
    TABLE_TAKES = "Reading {count:file} takes roughly {seconds:time}."
    FILES_NOT_READ = "Could not read {names:some}."
    COPIES = "Left out as a copy: {names:some}."
    TO_CHECK = "{count:value} to check."
    EACH_ON_ITS_OWN = "Each file was read on its own. Click a cell to see where it is from."
    COPY_OF = "A copy of {name}, so it is not counted."
    SAME_VALUES = "The same values as {name}. Both are counted."
    FILE_UNREAD = "Not read. {why}"
    NO_USABLE_REPLY = "{model} gave no usable reply."
    PARTLY_ILLEGIBLE = "Some of its pages could not be read."
    SEEN_BY = "{model} read it from the picture, so check it."
    NOT_IN_THIS_FILE = "Not found in this file"
    UNSURE_OF_TOTAL = "The file's other figures do not confirm it"
    OTHER_TOTAL = "The file's figures come to {amount}"
    MAY_BE_NEGATIVE = "It is not clear whether it is negative"
    ONE_OF_SEVERAL = "Its line has other amounts too"
    DOUBT_IN = "{column}: {why}."
    NO_VALUES = "no values"
    NOT_A_DATE = "Not a date"
    NOT_AN_AMOUNT = "Not an amount"
    COLUMN_TOTAL = "Total of {column}: {amount}, from {count:row}{remarks:remarks}"
    GROUP_TOTAL = "Total of {column} ({group}): {amount}, from {count:row}{remarks:remarks}"
    ALL_ROWS = "all together"
    OTHER_ROWS = "the others"
    BEFORE = "before {date}"
    AFTER = "after {date}"
    BETWEEN = "{first} to {last}"
    UNDATED = "no date"
    OVER = "over {amount}"
    UNDER = "under {amount}"
    EXACTLY = "exactly {amount}"
    NO_CURRENCY = "no currency shown"
    OF_THEM_DOUBTED = "{count:,} of them to check"
    ROWS_WITHOUT = "{count:row} with no usable {column} could not be added."

    # Plans
    MAKE_A_PLAN = "Make a plan"
    MADE_A_PLAN = "Made a plan of {count:step}"
    NO_PLAN = "Answered without a plan. {why}"
    PLAN_MISSING = "The model gave no plan."
    PLAN_NEEDLESS = "This needs no steps."
    PLAN_TOO_LONG = "This needs more than {most} steps."
    PLAN_TOO_MANY_FILES = "A plan can use up to {most} files."
    PLAN_MESSAGE_TOO_LONG = "The message is too long."
    PLAN_WITHOUT_AIM = "A step did not say what it was for."
    PLAN_WITHOUT_FILE = "A step did not say which file it was about."
    PLAN_UNKNOWN_FILE = "There is no file named “{name}”."
    PLAN_UNKNOWN_ACTION = "A step cannot “{action}” here."
    TO_READ = "Read {name}: {wanted}"
    TO_LOOK = "Look at {name}: {wanted}"
    TO_SEARCH = "Search your files: {wanted}"
    TO_SEARCH_THE_WEB = "Search the web: {wanted}"
    TO_CALCULATE = "Calculate: {wanted}"
    TO_CALCULATE_FROM = "Calculate from {name}: {wanted}"
    TO_WRITE = "Write: {wanted}"
    STEP = "{number}. {task}"
    STEP_DONE = "{number}. {task} · {result}"
    STEP_FAILED = "{number}. Failed. {task}"

    # Tools
    ASKED_TO_USE = "Asked to use {tool}"
    ALLOW_TOOL = "The model asked to use {tool}. Allow it?"
    USING = "Using {tool}"
    USED = "Used {tool}"
    NOT_USED = "Did not use {tool}"
    NOT_USED_AGAIN = "Did not use {tool} again: that is the limit for one answer"
    COULD_NOT_USE = "Could not use {tool}"
    TOOL_FAILED = "Could not use {tool}: {why}"
    SERVERS_TOOL = "{tool} from the server “{server}”"
    FEWER_TOOLS = "The model was given only {given} of {wanted} tools"
    MAKE_ROOM_FOR_TOOLS = (
        "The others do not fit in its context. Turn off the tools that you do not need in "
        "Settings, under Tools, or give the model a longer context length in Models."
    )
    CALCULATING = "Calculating {sum}"
    CALCULATED = "Calculated {sum} = {result}{remarks:remarks}"
    CALCULATED_ROUGHLY = "Calculated {sum} ≈ {result}{remarks:remarks}"
    NOT_CALCULATED = "Could not calculate {sum}"
    READ_AS_WHOLE = "{written} read as {whole}"
    READ_AS_DECIMAL = "{written} read as a decimal, not {whole}"
    LOOKING_IN_TABLE = "Looking in the table"
    LOOKED_IN = "Looked in {names:and}: {found}"
    NOT_LOOKED_UP = "Could not look that up in the table"
    NO_ROWS = "no rows matched"
    ROWS = "{count:row}"
    OVER_ROWS = "over {count:row}"
    SEARCHING_FILES = "Searching your files for “{query}”"
    SEARCHED_FILES = "Searched your files for “{query}”{limits:aside}"
    NOTHING_IN_FILES = "Searched your files for “{query}”, and found nothing{limits:aside}"
    SEARCHING_WEB = "Searching the web for “{query}”"
    SEARCHED_WEB = "Searched the web for “{query}”"
    SEARCH_FAILED = "The search for “{query}” gave no answer. {why}"
    NOTHING_ON_WEB = "Searched the web for “{query}”, and found nothing"
    READING_PAGE = "Reading {url}"
    READ_PAGE = "Read “{title}”"
    READ_PART_OF_PAGE = "Read {percent}% of “{title}”"
    PAGE_UNREAD = "Could not read {url}. {why}"

    # On an answer
    STOPPED_THINKING = "Stopped thinking, to leave room for the answer"
    MORE_ROOM = "To give it more room to think, choose a longer context length in Models."
    THOUGHT_IN_CIRCLES = "Stopped thinking, because the model was repeating itself"
    ASKED_TO_ANSWER = "It was then asked for its answer."
    REPEATING = "The answer stops here because the model was repeating itself."
    CONTEXT_FULL = "The answer stops here because the model's context is full."
    LENGTH_LIMIT = "The answer stops here because it reached the length limit."
    ADDED_NOTHING = "{model} added nothing, so this answer may be unfinished."
    NOT_IN_FILES = "Not found in your files"
    NOT_IN_PART_READ = "Not found in the part of your files that was read"
    NOT_IN_SOURCES = "Not found in the sources"
    DOES_NOT_ADD_UP = "Not what the figures come to"
    FROM_INVENTED_NUMBER = "Check this result (its sum has a number that you did not give)"
    DOUBTED = "{why}: “{text}”."
    DOUBTED_WITH_NEAREST = "{why}: “{text}”. The nearest is “{nearest}”."
    CORRECTED = "Corrected {was} to {now}. {why}."
    SUM_CORRECTED = "The sum was worked out again"
    TOTAL_CORRECTED = "The column was added up again"
    RESULT_CORRECTED = "The model miscopied the result"
    PUT_IN_BY_YOU = "You put this in"
    READ_EDITED_TEXT = "Read your text “{name}”"
    READ_PART_OF_EDITED_TEXT = "Read only a part of your text “{name}”"
    TOO_LONG_FOR_THE_MODEL = "It is too long for this model to read at once."

    # Why Auto chose a model
    PINNED_FOR_HARD = "pinned for hard questions"
    PINNED_FOR_QUICK = "pinned for quick questions"
    NEAREST_TO_FITTING = "the nearest to fitting memory"
    IT_SEES = "it can see pictures"
    IT_HEARS = "it can hear"
    IT_USES_TOOLS = "it can use tools"
    ONLY_MODEL = "the only chat model"
    KNOWS_THE_CHAT = "it already knows this chat"
    ABLEST = "the ablest that fits"
    ALREADY_LOADED = "it was already loaded"
    QUICK = "quick for a short question"

    def __call__(self, **figures: object) -> Phrase:
        return Phrase(self.name.lower(), figures)

    @property
    def message(self) -> Message:
        """With a noun, it is two whole sentences: for one, and for more."""
        counted = next((at for at in _COUNTED.finditer(self.value) if at[2] not in FORMS), None)
        if counted is None:
            return Message(self.value)
        one = f"{{{counted[1]}:,}} {counted[2]}"
        more = re.sub("(?<=[^aeiou])y$", "ie", one) + "s"
        forms = (self.value.replace(counted[0], each) for each in (one, more))
        return Message(next(forms), next(forms), counter=counted[1])


def as_data(value: Any) -> Any:
    """For JSON, and the same in every language."""
    if not isinstance(value, Words):
        return list(map(as_data, value)) if isinstance(value, list | tuple) else value
    figures = {name: as_data(each) for name, each in value.figures.items()}
    if not isinstance(value, Phrase):
        return {"kind": _WORDS, "message": list(value.message[:3]), "figures": figures}
    return figures["text"] if value.kind == "text" else {"kind": value.kind, "figures": figures}


def from_data(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(from_data, value)) if isinstance(value, list) else value
    figures = {name: from_data(each) for name, each in value["figures"].items()}
    if value["kind"] == _WORDS:
        with suppress(*_MISSHAPEN):
            return Say.TEXT(text=Words(Message(*value["message"]), figures))
    return Phrase(value["kind"], figures)


def as_stored_text(text: str) -> str:
    """For a column that may also hold plain words."""
    return json.dumps(as_data(text)) if isinstance(as_data(text), dict) else text


def from_stored_text(text: str) -> str:
    with suppress(*_MISSHAPEN):
        if text.startswith('{"kind"'):
            return cast(str, from_data(json.loads(text)))
    return text
