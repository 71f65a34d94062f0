"""Asking for access, and an admin's decision."""

from bot.access.changes import Edit
from bot.access.requests import Request
from bot.slack.format import blocks
from bot.slack.format.text import clip, mention
from bot.slack.office import Interaction, Office, done
from bot.slack.views.picker import picked, source_choice, view_picker
from bot.state.database import DAY
from bot.state.work import owe
from tools.errors import SetupError
from tools.results import Json

DURATIONS = (("A day", "1"), ("A week", "7"), ("For good", "0"))
DECIDED = "Another admin has already decided this request."


def open_request(office: Office, click: Interaction) -> None:
    question, _ = office.stored(click.value, click.channel)
    parts = [
        blocks.section(f"The admins will see the question: {clip(question.text, 500)}"),
        blocks.field(
            "Why is it needed?", "reason", "plain_text_input", multiline=True, max_length=1_000
        ),
    ]
    view = blocks.modal("Request access", parts, "Send", "send_request", question=question.id)
    office.open_modal(click, view)


def send_request(office: Office, form: Interaction) -> Json:
    question, _ = office.stored(form.kept["question"])
    if not office.requests.make(question, form.user, form.inputs["reason"]):
        return done("Request access", "Access was already requested for this question.")
    return done("Request access", "Sent to the admins. You will hear in the thread.")


def request_blocks(request: Request, *, with_buttons: bool = True) -> list[Json]:
    question = request.question
    buttons = blocks.actions(
        blocks.button("Review", "review_request", question.id, "primary"),
        blocks.button("Decline", "decline_request", question.id),
    )
    return [
        blocks.marked(
            f"{mention(request.user)} asks for data access in {mention(question.holder)}."
        ),
        blocks.section(f"Question: {clip(question.text, 1_000)}\nReason: {request.reason}"),
        *([buttons] if with_buttons else []),
    ]


def review_form(office: Office, id: str, chosen_source: str = "") -> Json:
    request = _undecided(office, id)
    source_input, source = source_choice(office, request.question.holder, chosen_source)
    durations = [blocks.option(label, days) for label, days in DURATIONS]
    parts = [
        *request_blocks(request, with_buttons=False),
        source_input,
        view_picker("Allow views", "views", source, optional=False),
        blocks.field(
            "For", "days", "radio_buttons", options=durations, initial_option=durations[0]
        ),
        blocks.note("Everyone in the channel will be able to query these views."),
    ]
    return blocks.modal(
        "Access request", parts, "Approve", "approve_request", question=id, source=source
    )


def review_request(office: Office, click: Interaction) -> None:
    office.open_modal(click, review_form(office, click.value))


def approve_request(office: Office, form: Interaction) -> Json:
    request, inputs = _undecided(office, form.kept["question"]), form.inputs
    source = office.grants.source(inputs["source"])
    names = [source.resolve(name) for name in picked(inputs["views"], source.catalog())]
    until = int(office.state.now()) + int(inputs["days"]) * DAY if int(inputs["days"]) else None
    _decide(office, request, form.user, lambda access: access.adding(source.name, names, until))
    return done("Access request", "Approved. The question is being answered in its thread.")


def decline_request(office: Office, click: Interaction) -> None:
    _decide(office, _undecided(office, click.value), click.user, None)


def _decide(office: Office, request: Request, by: str, approval: Edit | None) -> None:
    if not office.requests.decide(request, by, approval):
        raise SetupError(DECIDED)
    owe(office.state, "publish_home", lane=by, user=by)


def _undecided(office: Office, id: str) -> Request:
    request = office.requests.get(id)
    if not request or request.decided_by:
        raise SetupError(DECIDED if request else "That request is no longer stored.")
    return request
