"""Asking for access, and an admin's decision."""

from dataclasses import dataclass

from bot.access.changes import Access, Edit
from bot.access.grants import Grants
from bot.access.requests import Request, Requests
from bot.agent.stored_answers import StoredAnswers
from bot.slack.format import blocks
from bot.slack.format.text import clip, mention
from bot.slack.views.grant_inputs import grant_inputs, read_grant_inputs
from bot.slack.views.interaction import Interaction, done
from bot.state.database import DAY, State
from bot.state.work import owe_home
from tools.errors import SetupError
from tools.results import Json

DAYS = (blocks.option("A day", "1"), blocks.option("A week", "7"), blocks.option("For good", "0"))
DECIDED = "Another admin has already decided this request."


@dataclass(frozen=True)
class RequestViews:
    state: State
    answers: StoredAnswers
    requests: Requests
    grants: Grants

    def open_request(self, click: Interaction) -> None:
        question, _ = self.answers.get(click.value, click.channel)
        parts = [
            blocks.section(f"The admins will see the question: {clip(question.text, 500)}"),
            blocks.text_input("Why is it needed?", "reason", multiline=True, max_length=1_000),
        ]
        view = blocks.modal("Request access", parts, "Send", "send_request", question=question.id)
        click.open_modal(view)

    def send_request(self, form: Interaction) -> Json:
        question, _ = self.answers.get(form.kept["question"])
        if not self.requests.make(question, form.user, form.inputs["reason"]):
            return done("Request access", "The admins have this request, and have not decided yet.")
        return done("Request access", "Sent to the admins. You will hear in the thread.")

    def review_form(self, id: str, chosen_source: str = "") -> Json:
        request = self._undecided(id)
        holder = request.question.holder
        allowing, source = grant_inputs(self.grants, holder, chosen_source, optional=False)
        parts = [
            *request_blocks(request, with_buttons=False),
            *allowing,
            blocks.field("For", "days", "radio_buttons", options=DAYS, initial_option=DAYS[0]),
            blocks.note("Everyone in the channel will be able to query these views."),
        ]
        return blocks.modal(
            "Access request", parts, "Approve", "approve_request", question=id, source=source
        )

    def review_request(self, click: Interaction) -> None:
        click.open_modal(self.review_form(click.value))

    def approve_request(self, form: Interaction) -> Json:
        request, inputs = self._undecided(form.kept["question"]), form.inputs
        source, names, ruled = read_grant_inputs(self.grants, inputs)
        until = int(self.state.now()) + int(inputs["days"]) * DAY if int(inputs["days"]) else None

        def approval(access: Access) -> Access:
            if ruled:
                return access.overriding(ruled, until)
            return access.adding(source, names, until)

        self._decide(request, form.user, approval)
        return done("Access request", "Approved. The question is being answered in its thread.")

    def decline_request(self, click: Interaction) -> None:
        self._decide(self._undecided(click.value), click.user, None)

    def _decide(self, request: Request, by: str, approval: Edit | None) -> None:
        if not self.requests.decide(request, by, approval):
            raise SetupError(DECIDED)
        owe_home(self.state, by)

    def _undecided(self, id: str) -> Request:
        request = self.requests.get(id)
        if not request or request.decided_by:
            raise SetupError(DECIDED if request else "That request is no longer stored.")
        return request


def request_blocks(request: Request, *, with_buttons: bool = True) -> list[Json]:
    question = request.question
    buttons = blocks.actions(
        blocks.button("Review", "review_request", question.id, "primary"),
        blocks.button("Decline", "decline_request", question.id),
    )
    return [
        blocks.mrkdwn(
            f"{mention(request.user)} asks{' again' * bool(request.repeats)} for data access "
            f"in {mention(question.holder)}."
        ),
        blocks.section(f"Question: {clip(question.text, 1_000)}\nReason: {request.reason}"),
        *([buttons] if with_buttons else []),
    ]
