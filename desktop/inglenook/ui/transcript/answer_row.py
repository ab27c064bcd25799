"""An answer in the transcript: its parts in order, and what comes under them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from inglenook.chats.updates import Ask
from inglenook.common.errors import Problem, Remedy
from inglenook.common.translation import tr
from inglenook.markdown.findings import CORRECTED
from inglenook.markdown.pieces import Pieces
from inglenook.markdown.splitting import plain
from inglenook.store.parts import (
    FileTable,
    Part,
    PlanStep,
    ResultTable,
    Step,
    StepState,
    Text,
    Thinking,
    ToolState,
    ToolUse,
)
from inglenook.store.records import Status
from inglenook.ui.transcript.activity import Activity
from inglenook.ui.transcript.answer_footer import AnswerFooter
from inglenook.ui.transcript.approval import Approval
from inglenook.ui.transcript.attachments import attachment_view, place_attachments
from inglenook.ui.transcript.controls import Expander
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.transcript.rows import (
    FOOTER_HEIGHT,
    Item,
    Row,
    RowHost,
)
from inglenook.ui.transcript.under_answer import UnderAnswer
from inglenook.ui.widgets.notice import Notice, remedy_label

if TYPE_CHECKING:
    from inglenook.ui.transcript.file_table_view import FileTableView
    from inglenook.ui.transcript.result_view import ResultView

_INTERRUPTED = Problem(tr("Inglenook closed before this answer was done."), Remedy.RETRY)


class AnswerRow(Row):
    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent, host, item)
        self.parts: list[RichText | Expander] = []  # one for each of the message's
        self.results: dict[int, ResultView] = {}  # by the number of the part that each is under
        self.attachments: list[QWidget] = []  # a tool's pictures, or an imported answer's files
        self.text = self.new_text(self, tr("Answer"))
        self.text.hide()
        self.activity = Activity(self)
        self.approval: Approval | None = None
        self.under = UnderAnswer(self)
        self.notice: Notice | None = None
        self.footer: AnswerFooter | None = None

    @property
    def texts(self) -> list[RichText]:
        return [view for view in self.parts if isinstance(view, RichText)]

    def show_item(self, item: Item) -> None:
        super().show_item(item)
        message, running = item.message, item.message.status is Status.RUNNING
        texts, last = iter(item.texts), message.parts[-1] if message.parts else None
        self._drop_views_unlike(message.parts)
        for number, part in enumerate(message.parts):
            if number == len(self.parts):
                self.parts.append(self._view_for(part))
            if isinstance(view := self.parts[number], RichText):
                view.show_pieces(next(texts, ()))
            elif not isinstance(part, Text):
                title = _title_of(part, is_growing=running and part is last)
                view.show_text(title, partial(_detail_of, part))
                if isinstance(part, PlanStep):
                    view.show_progress(*_progress_of(part, is_running=running))
            if isinstance(part, ToolUse | PlanStep) and part.table and number not in self.results:
                self.results[number] = self._result_view(part.table)
            elif isinstance(part, FileTable) and part.rows:
                self._file_table_view(number, part).show_part(part, is_running=running)
        for attachment in (
            () if message.file_table else message.attachments[len(self.attachments) :]
        ):
            small = attachment_view(self, self.host.attachments, attachment, whole=True)
            self.attachments.append(small)
            small.show()
        if not running or self.footer or self.notice:
            self.under.show(None if running else message)
        activity = item.entry.activity or ("" if message.parts else tr("Writing"))
        self._show_approval(activity if running and isinstance(activity, Ask) else None)
        self.activity.show_words(activity if running and isinstance(activity, str) else "")
        if not running:
            self._show_ending(item)
        elif self.footer or self.notice:  # it is being continued
            for widget in filter(None, [self.footer, self.notice]):
                widget.hide()
                widget.deleteLater()
            self.footer = self.notice = None

    def place_parts(self, width: int) -> int:
        under = self._attachments_by_part()
        top = place_attachments(under[None], 0, width, from_right=False)
        for number, view in enumerate(self.parts):
            if isinstance(view, Expander):
                top = view.place(top, width)
                top = place_attachments(under[number], top, width, from_right=False)
                if result := self.results.get(number):
                    result.setGeometry(0, top, width, result.fit(width))
                    top += result.height() + 8
            else:
                view.setGeometry(0, top, width, view.fit(width))
                top += view.height() + (8 if view.height() and view is not self.parts[-1] else 0)
        if not self.activity.isHidden():
            self.activity.setGeometry(0, top, width, 22)
            top += 22
        top = self.under.place(top, width)
        for notice in (self.approval, self.notice):
            if notice and not notice.isHidden():
                top += 8 if top else 0
                notice.setGeometry(0, top, width, max(notice.heightForWidth(width), 44))
                top += notice.height()
        if self.footer:
            self.footer.setGeometry(0, top + 4, width, FOOTER_HEIGHT)
        return top + FOOTER_HEIGHT + 16

    def follow_link(self, url: str) -> None:
        if url.startswith(CORRECTED) and (corrections := self.under.folded.get(tr("Corrections"))):
            corrections.button.click()
        else:
            super().follow_link(url)

    def _attachments_by_part(self) -> defaultdict[int | None, list[QWidget]]:
        """A picture goes under the first use of a tool that returned it."""
        message, under = self.item.message, defaultdict[int | None, list[QWidget]](list)
        for attachment, view in zip(message.attachments, self.attachments, strict=False):
            uses = (
                number
                for number, part in enumerate(message.parts)
                if isinstance(part, ToolUse) and attachment.digest in part.pictures
            )
            under[next(uses, None)].append(view)
        return under

    def _drop_views_unlike(self, parts: Sequence[Part]) -> None:
        """Text can turn out to have been reasoning, and the other way round."""
        pairs = zip(self.parts, parts, strict=False)
        alike = sum(
            takewhile(bool, (isinstance(v, RichText) is (type(p) is Text) for v, p in pairs))
        )
        for view in self.parts[alike:]:
            view.hide()
        del self.parts[alike:]
        for number in [each for each in self.results if each >= alike]:
            self.results.pop(number).deleteLater()

    def _result_view(self, table: ResultTable) -> "ResultView":
        from inglenook.ui.transcript.result_view import ResultView

        view = ResultView(self, table)
        view.resized.connect(partial(self.resized.emit, True))
        view.show()
        return view

    def _file_table_view(self, number: int, part: FileTable) -> "FileTableView":
        from inglenook.ui.transcript.file_table_view import FileTableView

        if not isinstance(view := self.results.get(number), FileTableView):
            view = self.results[number] = FileTableView(self, part)
            view.resized.connect(partial(self.resized.emit, True))
            view.grid.opened.connect(lambda *at: self.host.open_cell(self.item.message, *at))
            view.grid.corrected.connect(lambda *at: self.host.correct_cell(self.item.message, *at))
            view.show()
        return view

    def _view_for(self, part: Part) -> RichText | Expander:
        if isinstance(part, Text):
            text = self.new_text(self, tr("Answer")) if self.texts else self.text
            text.show()
            return text
        name = tr("Thinking") if isinstance(part, Thinking) else tr("Details")
        make_text = partial(self.new_text, self, name, quiet=True)
        return Expander(self, make_text, partial(self.resized.emit, True))

    def _show_approval(self, ask: Ask | None) -> None:
        if ask:
            decide = partial(self.host.decide, self.item.message)
            self.approval = self.approval or Approval(self, decide)
            self.approval.ask(ask)
        elif self.approval:
            self.approval.hide()

    def _show_ending(self, item: Item) -> None:
        message = item.message
        problem = _INTERRUPTED if message.status is Status.INTERRUPTED else message.problem
        if problem:
            problem = self.host.as_it_stands(problem)
            if self.notice is None:
                self.notice = Notice(closable=False)
                self.notice.setParent(self)
            mend = partial(self.host.mend, message, problem, self._model_to_retry())
            calm = problem.remedy in (Remedy.START, Remedy.GO_ON, Remedy.CONTINUE)
            self.notice.say(problem.text, remedy_label(problem), mend, calm=calm)
        elif self.notice:
            self.notice.hide()
        self._show_footer(item)

    def _model_to_retry(self) -> str:
        """Empty for the one that the chat has by then."""
        return ""

    def _show_footer(self, item: Item) -> None:
        if self.footer is None:
            self.footer = AnswerFooter(self, self.host, lambda: self.item)
            self.footer.show()
        self.footer.branches.show_entry(item.entry)


class SideAnswerRow(AnswerRow):
    def show_item(self, item: Item) -> None:
        super().show_item(item)
        if self.footer:
            self.footer.hide()

    def place_parts(self, width: int) -> int:
        return super().place_parts(width) - FOOTER_HEIGHT - 8


def _title_of(part: Thinking | Step | ToolUse, *, is_growing: bool) -> str:
    if not isinstance(part, Thinking):
        is_running = is_growing and isinstance(part, ToolUse) and part.state is ToolState.RUNNING
        return f"{part.title}…" if is_running else part.title
    seconds = max(round(part.seconds), 1)
    if is_growing:
        return tr("Thinking for {seconds} s", seconds=seconds)
    return tr("Thought for {seconds} s", seconds=seconds) if part.seconds else tr("Thought")


def _progress_of(step: PlanStep, *, is_running: bool) -> tuple[str, str]:
    """An icon, and a few words."""
    if step.state in (StepState.DONE, StepState.FAILED):
        return "check" if step.state is StepState.DONE else "close", step.cost
    if not is_running:
        return "stop", tr("Not done")
    return "play" if step.state is StepState.RUNNING else "clock", step.cost


def _detail_of(part: Thinking | Step | ToolUse) -> Pieces:
    if isinstance(part, ToolUse):
        arguments = "\n".join(f"{key}: {value}" for key, value in part.arguments.items())
        why = [part.title] * (part.state is ToolState.FAILED)  # whole, where its line is cut
        return plain("\n\n".join([*why, arguments, part.result]))
    if isinstance(part, Step):
        return plain(part.detail or "\n".join(c.title for c in part.citations) or part.title)
    return plain(part.text)
