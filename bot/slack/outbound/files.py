"""Files for a thread. Each follows its reply, so a failed upload costs only the file."""

from dataclasses import dataclass, replace

import requests

from bot.access.audit import about, record
from bot.access.gate import AccessDenied
from bot.agent.stored_answers import StoredAnswers
from bot.agent.tool_runner import ToolRunner, query_call
from bot.slack.api import RETRY_SECONDS, EffectUnknown, Slack, SlackFailure
from bot.slack.format.reply import answer_text
from bot.slack.views.interaction import tell_privately
from bot.state.database import State
from tools.errors import SetupError, ToolError
from tools.render.charts import draw
from tools.render.spreadsheet import to_csv
from tools.results import QueryLimits, Result
from tools.wording import count

CSV_ROWS, CSV_BYTES, EXCEL_CELL_CHARACTERS = 100_000, 50_000_000, 32_000
CHART_ROWS = 2_000


@dataclass(frozen=True)
class Files:
    state: State
    slack: Slack
    answers: StoredAnswers
    tools: ToolRunner

    def attach_answer(self, question: str) -> None:
        _, outcome, _ = self.answers.permitted(question)
        self._upload(question, "answer.md", "The whole answer", answer_text(outcome).encode())

    def attach_chart(self, question: str) -> None:
        asked, outcome, _ = self.answers.permitted(question)
        if not (output := outcome.charted) or not output.chart or not (result := output.result):
            return
        if result.truncated:  # The model saw 50 days of the year. The chart should show them all.
            limits = replace(self.tools.limits, rows=CHART_ROWS, bytes=CSV_BYTES)
            result = self._query_again(question, result.sql, limits, asked.user, "chart")
        picture, alt_text = draw(output.chart, result)
        self._upload(question, "chart.png", output.chart.title or "Chart", picture, alt_text)

    def attach_csv(self, question: str, user: str) -> None:
        asked, _ = self.answers.get(question)
        try:
            self._export(question, user)
        except (AccessDenied, ToolError, SetupError, SlackFailure) as error:
            why = (
                "Slack did not take the file. Please try again."
                if isinstance(error, SlackFailure)
                else error
            )
            tell_privately(self.slack, asked.channel, asked.thread_ts, user, f"No download: {why}")
            if isinstance(error, AccessDenied):
                self._audit(
                    question, kind="refusal", user=user, outcome=error.reason, detail="download"
                )

    def _export(self, id: str, user: str) -> None:
        sql = self.answers.get(id)[1].results[-1].sql
        limits = replace(
            self.tools.limits,
            rows=CSV_ROWS,
            bytes=CSV_BYTES,
            cell_characters=EXCEL_CELL_CHARACTERS,
        )
        result = self._query_again(id, sql, limits, user, "download")
        title = "Only the first " if result.truncated else ""
        title += f"{count(len(result.rows), 'row', 'rows')}, queried just now"
        title += ", long values cut" if result.cells_cut else ""
        self._upload(
            id, f"result-{id}.csv", title, to_csv(result.columns, result.rows, result.kinds)
        )

    def _query_again(self, id: str, sql: str, limits: QueryLimits, user: str, why: str) -> Result:
        """A stored result is only the first rows."""
        question, outcome = self.answers.get(id)
        output = self.tools.run(
            question.model_copy(update={"user": user}),
            query_call(sql),
            outcome.source,
            limits,
            relied_on=outcome.views,
            purpose=why,
        )
        if not output.result:
            raise ToolError(output.failure or "invalid", output.content["error"])
        return output.result

    def _upload(
        self, id: str, name: str, title: str, content: bytes, alt: str | None = None
    ) -> None:
        slack = self.slack
        place = slack.call(
            "files.getUploadURLExternal",
            retry_seconds=RETRY_SECONDS,
            filename=name,
            length=len(content),
            alt_txt=alt,
        )
        try:
            requests.post(place["upload_url"], data=content, timeout=60).raise_for_status()
        except requests.RequestException as error:
            raise EffectUnknown(type(error).__name__) from None
        question, _, _ = self.answers.permitted(id)  # Nobody can see it until the next call.
        slack.call(
            "files.completeUploadExternal",
            retry_seconds=RETRY_SECONDS,  # Slack completes an upload once, and refuses a repeat.
            files=[{"id": place["file_id"], "title": title}],
            channel_id=question.channel,
            thread_ts=question.thread_ts,
        )

    def _audit(self, id: str, **fields: object) -> None:
        entry = about(self.answers.get(id)[0], self.state.now(), **fields)
        with self.state.begin() as connection:
            record(connection, entry)
