"""The three steps of the app's upload, and its download of a person's."""

import mimetypes
import time

from bot.demo.slack import effects
from bot.demo.slack.chat import writable
from bot.demo.slack.records import ApiError, File, new_id
from bot.demo.slack.workspace import Workspace
from tools.results import Json


def begin(slack: Workspace, args: Json) -> Json:
    length = str(args.get("length", ""))
    if not (args.get("filename") and length.isdecimal() and int(length)):
        raise ApiError("invalid_arguments", errors=["needs a filename and a length above 0"])
    if len(args.get("alt_txt", "")) > 1000:
        raise ApiError("alt_txt_too_large")
    file = File(new_id("F"), args["filename"], int(length), args.get("alt_txt", ""))
    slack.uploads[file.id] = file
    return {"file_id": file.id, "upload_url": f"{slack.base_url}/upload/{file.id}"}


def receive(slack: Workspace, args: Json) -> Json:
    file = slack.uploads.get(args["id"])
    if not file or file.completed:
        raise ApiError("file_not_found")
    if len(args["content"]) != file.length:
        raise ApiError("length_mismatch")
    file.content = args["content"]
    return {}


def complete(slack: Workspace, args: Json) -> Json:
    if not (isinstance(args.get("files"), list) and args["files"]):
        raise ApiError("invalid_arguments", errors=["files must be a list"])
    files = []
    for entry in args["files"]:
        file = slack.uploads.get(entry.get("id"))
        if not file or not file.content or file.completed:
            raise ApiError("file_not_found")
        file.title = entry.get("title") or file.name
        files.append(file)
    shown = [describe(slack, file) for file in files]
    if args.get("channel_id"):
        channel = writable(slack, slack.visible(args["channel_id"]).id)
        text = args.get("initial_comment", "")
        slack.pings += effects.pings(text, [], link_names=False)
        slack.fetches += effects.links(text, [], parse=None)
        fields = {"subtype": "file_share", "text": text, "files": shown}
        message = slack.compose(channel, slack.bot_user_id, args.get("thread_ts"), fields)
        slack.store(channel, message)
        for file in files:
            file.thread_ts = message.get("thread_ts")
    for file in files:
        file.completed = time.monotonic()
    slack.files += files
    return {"files": shown}


def info(slack: Workspace, args: Json) -> Json:
    if not (file := slack.uploads.get(args.get("file", ""))):
        raise ApiError("file_not_found")
    return {"file": describe(slack, file)}


def describe(slack: Workspace, file: File) -> Json:
    return {
        "id": file.id,
        "name": file.name,
        "title": file.title,
        "size": file.length,
        "mimetype": mimetypes.guess_type(file.name)[0] or "application/octet-stream",
        "mode": "hosted",
        "is_external": False,
        "url_private": f"{slack.base_url}/files-pri/{file.id}",
        "permalink": f"{slack.base_url}/files/{file.id}",
        **({"alt_txt": file.alt_text} if file.alt_text else {}),
    }
