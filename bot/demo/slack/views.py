"""The methods that show modals and App Home."""

import time

from bot.demo.slack import effects
from bot.demo.slack.blocks import checked_view
from bot.demo.slack.inputs import state_of
from bot.demo.slack.records import ApiError, new_id
from bot.demo.slack.workspace import Workspace
from tools.results import Json

MAX_STACK = 3


def open_modal(slack: Workspace, args: Json) -> Json:
    view = shown(slack, args.get("view"), "modal")
    slack.modals[_spend_trigger(slack, args)] = [view]
    return {"view": view}


def push_modal(slack: Workspace, args: Json) -> Json:
    return {"view": push(slack, _spend_trigger(slack, args), args.get("view"))}


def update(slack: Workspace, args: Json) -> Json:
    key, wanted = ("id", "view_id") if args.get("view_id") else ("external_id", "external_id")
    for stack in slack.modals.values():
        for place, view in enumerate(stack):
            if args.get(wanted) and view[key] == args[wanted]:
                stack[place] = _successor(slack, view, args, "modal")
                return {"view": stack[place]}
    for user, view in slack.homes.items():
        if args.get(wanted) and view[key] == args[wanted]:
            slack.homes[user] = _successor(slack, view, args, "home")
            return {"view": slack.homes[user]}
    raise ApiError("not_found")


def publish(slack: Workspace, args: Json) -> Json:
    if not slack.has_tab("home_tab"):
        raise ApiError("not_enabled")
    if (user := args.get("user_id")) not in slack.users:
        raise ApiError("invalid_arguments", errors=["user_id is not a user"])
    slack.homes[user] = _successor(slack, slack.homes.get(user, {}), args, "home")
    return {"view": slack.homes[user]}


def push(slack: Workspace, user: str, view: object) -> Json:
    stack = slack.modals[user]
    if not stack:
        raise ApiError("not_found")
    if len(stack) >= MAX_STACK:
        raise ApiError("push_limit_reached")
    links = {"root_view_id": stack[0]["id"], "previous_view_id": stack[-1]["id"]}
    stack.append(shown(slack, view, "modal") | links)
    return stack[-1]


def shown(slack: Workspace, sent: object, kind: str, replacing: Json | None = None) -> Json:
    """The view that the app sent, with what Slack adds to it."""
    view, old = checked_view(sent, kind), replacing or {}
    slack.fetches += effects.images(view["blocks"])
    view_id = old.get("id") or new_id("V")
    return {
        **dict.fromkeys(("private_metadata", "callback_id", "external_id"), ""),
        **view,
        "id": view_id,
        "root_view_id": old.get("root_view_id", view_id),
        "previous_view_id": old.get("previous_view_id"),
        "hash": new_id("h"),
        "state": state_of(view["blocks"], old["state"]["values"] if old else {}),
        "team_id": slack.team_id,
        "app_id": slack.app_id,
        "bot_id": slack.bot_id,
    }


def _successor(slack: Workspace, old: Json, args: Json, kind: str) -> Json:
    if args.get("hash") and args["hash"] != old.get("hash"):
        raise ApiError("hash_conflict")
    return shown(slack, args.get("view"), kind, replacing=old)


def _spend_trigger(slack: Workspace, args: Json) -> str:
    if not (trigger := slack.triggers.get(args.get("trigger_id", ""))):
        raise ApiError("invalid_trigger_id")
    if trigger.used:
        raise ApiError("exchanged_trigger_id")
    if time.monotonic() - trigger.issued > slack.ack_seconds:
        raise ApiError("expired_trigger_id")
    trigger.used = True
    return trigger.user
