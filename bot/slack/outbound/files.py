"""Files for a thread. Each follows its reply, so a failed upload costs only the file."""

import logging
from dataclasses import dataclass, replace

from bot.access.audit import about, record
from bot.access.gate import AccessDenied
from bot.agent.outcome import Outcome
from bot.agent.stored_answers import StoredAnswers
from bot.agent.tool_runner import ToolRunner
from bot.reports.reruns import Rerun
from bot.slack.api import RETRY_SECONDS, Slack, SlackFailure, SlackRefused
from bot.slack.format.charts import for_chart
from bot.slack.format.tables import CSV_ROWS
from bot.slack.views.interaction import tell_privately
from bot.state.database import State
from bot.state.questions import Question
from tools.errors import SetupError, ToolError
from tools.render.charts import draw
from tools.render.spreadsheet import to_csv
from tools.wording import count

log = logging.getLogger(__name__)
CSV_BYTES, EXCEL_CELL_CHARACTERS = 50_000_000, 32_000
CHART_ROWS = 2_000


@dataclass(frozen=True)
class Files:
    state: State
    slack: Slack
    answers: StoredAnswers
    tools: ToolRunner

    def attach_answer(self, question: str) -> None:
        _, outcome, _ = self.answers.permitted(question)
        self._upload(question, "answer.md", "The whole answer", outcome.text.encode())

    def attach_chart(self, question: str, result: str = "") -> None:
        """With no `result`, every chart of the answer."""
        asked, outcome, _ = self.answers.permitted(question)
        for shown, rows in outcome.shown:
            if not shown.chart or result not in ("", shown.id):
                continue
            if rows.truncated:  # The model saw 50 days of the year. The chart should show them all.
                limits = replace(self.tools.limits, rows=CHART_ROWS, bytes=CSV_BYTES)
                rerun = Rerun(self.tools, asked, outcome, asked.user)
                rows = rerun.query(rows.source, rows.sql, limits, "chart")
            picture, alt_text = draw(shown.chart, for_chart(rows))
            self._upload(question, "chart.png", shown.chart.title or "Chart", picture, alt_text)

    def attach_csv(self, question: str, user: str) -> None:
        asked, outcome = self.answers.get(question)
        try:
            self._export(asked, outcome, user)
        except (AccessDenied, ToolError, SetupError, SlackFailure) as error:
            why = str(error)
            if isinstance(error, SlackFailure):
                log.warning("upload failed", extra={"reference": question, "cause": why})
                why = _upload_failure(error)
            tell_privately(self.slack, asked.channel, asked.thread_ts, user, f"No download: {why}")
            if isinstance(error, AccessDenied):
                refusal = {"kind": "refusal", "outcome": error.reason, "detail": "download"}
                with self.state.begin() as connection:
                    record(connection, about(asked, self.state.now(), user=user, **refusal))

    def _export(self, asked: Question, outcome: Outcome, user: str) -> None:
        """Queries again, since a stored result is only the first rows."""
        limits = replace(
            self.tools.limits, rows=CSV_ROWS, bytes=CSV_BYTES, cell_characters=EXCEL_CELL_CHARACTERS
        )
        rerun = Rerun(self.tools, asked, outcome, user)
        for _, stored in outcome.shown:
            result = rerun.query(stored.source, stored.sql, limits, "download")
            rows = count(len(result.rows), "row", "rows")
            title = f"{'Only the first ' * result.truncated}{rows}, queried just now"
            title += ", long values cut" if result.cells_cut else ""
            name = f"result-{asked.id}" + (f"-{stored.id}" if len(outcome.shown) > 1 else "")
            name += "-cut" if result.truncated else ""
            warning = f"This download is cut: it has only the first {rows}. Ask for less at a time."
            content = to_csv(result.columns, result.rows, result.kinds)
            comment = warning if result.truncated else ""
            self._upload(asked.id, f"{name}.csv", title, content, comment=comment)

    def _upload(
        self,
        id: str,
        name: str,
        title: str,
        content: bytes,
        alt: str | None = None,
        comment: str = "",
    ) -> None:
        slack = self.slack
        place = slack.call(
            "files.getUploadURLExternal",
            retry_seconds=RETRY_SECONDS,
            filename=name,
            length=len(content),
            alt_txt=alt,
        )
        slack.send_to(place["upload_url"], content)
        question, _, _ = self.answers.permitted(id)  # Nobody can see it until the next call.
        slack.call(
            "files.completeUploadExternal",
            retry_seconds=RETRY_SECONDS,  # Slack completes an upload once, and refuses a repeat.
            files=[{"id": place["file_id"], "title": title}],
            channel_id=question.channel,
            thread_ts=question.thread_ts,
            initial_comment=comment or None,
        )


def _upload_failure(error: SlackFailure) -> str:
    if str(error).startswith("file_uploads_"):
        return "This workspace does not allow such uploads. A Slack admin can change that."
    if isinstance(error, SlackRefused):
        return f"Slack refuses the file ({error})."
    return "Slack did not take the file. Please try again."
