"""App Home. Each part is capped, so that together they stay under Slack's 100 blocks."""

from bot.access import audit
from bot.access.changes import with_expiry
from bot.slack.format import blocks
from bot.slack.format.text import clip, escape, mention
from bot.slack.office import Office
from bot.slack.views.commands import HELP
from bot.slack.views.requests import request_blocks
from bot.slack.views.schedules import schedule_list
from bot.state import feedback
from bot.state.database import DAY
from tools.results import Json
from tools.wording import listing, moment

MOST_CHANNELS, MOST_REQUESTS, MOST_COMPLAINTS, MOST_LINES = 20, 5, 5, 10


def publish_home(office: Office, user: str) -> None:
    admin = office.people.is_admin(user)
    own = escape(listing(with_expiry(office.grants.of(user))))
    parts = []
    if admin:
        parts += _requests(office) + _channels(office) + _complaints(office) + _activity(office)
    parts += [
        blocks.header("How to ask"),
        blocks.marked(HELP),
        blocks.marked(f"Your own grants, for direct messages with me: {own}."),
        blocks.header("Schedules"),
        *schedule_list(office.schedules.all(owner="" if admin else user), user, admin),
    ]
    view = {"type": "home", "blocks": parts}
    office.slack.call("views.publish", retry_seconds=30, user_id=user, view=view)


def _requests(office: Office) -> list[Json]:
    waiting = office.requests.undecided()
    parts = [block for request in waiting[:MOST_REQUESTS] for block in request_blocks(request)]
    return [blocks.header(f"Open requests ({len(waiting)})"), *parts]


def _channels(office: Office) -> list[Json]:
    everyone = office.grants.all()
    parts = [blocks.header(f"Channels and people with access ({len(everyone)})")]
    for access in everyone[:MOST_CHANNELS]:
        views = escape(clip(listing(with_expiry(access), 12), 500))
        source = f" ({access.source})" if access.views else ""
        edit = blocks.button("Edit", "open_access", access.holder)
        parts.append(blocks.marked(f"{mention(access.holder)}{source}: {views}", edit))
    if not 0 < len(everyone) <= MOST_CHANNELS:
        parts.append(blocks.note("Use /datadesk in any channel to see or change its access."))
    return parts


def _complaints(office: Office) -> list[Json]:
    good, bad = feedback.tally(office.state)
    parts = [blocks.header(f"Feedback (👍 {good}, 👎 {bad})")]
    for one in feedback.complaints(office.state, MOST_COMPLAINTS):
        said = escape(f'"{clip(one.text, 200)}": {clip(one.comment, 300) or "no comment"}')
        parts.append(
            blocks.marked(f"{mention(one.user)} in {mention(one.holder)} on {said} (`{one.id}`)")
        )
    return parts


def _activity(office: Office) -> list[Json]:
    usage = [
        f"{mention(total.channel)}: {total.questions:,} asked, {total.failures:,} failed, "
        f"{total.tokens:,} tokens, median {total.median_seconds:.1f} s"
        for total in audit.usage(office.state, office.state.now() - 7 * DAY)[:MOST_LINES]
    ]
    recent = [
        f"{moment(entry.at)} · {mention(entry.user)} in {mention(entry.channel) or 'datadesk'} · "
        + escape(f"{entry.kind}: {entry.outcome.replace('_', ' ')}")
        + escape(f" ({clip(', '.join(entry.views), 40)})" if entry.views else "")
        for entry in audit.latest(office.state, MOST_LINES)
    ]
    return [
        blocks.header("Usage in the last 7 days"),
        blocks.marked("\n".join(usage) or "No questions yet."),
        blocks.header("Recent activity"),
        blocks.marked("\n".join(recent) or "Nothing yet."),
    ]
