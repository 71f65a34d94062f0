"""A plain Bolt app against the stand-in, over HTTP and over Socket Mode."""

import re
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from werkzeug.serving import make_server

from bot.demo.slack import ApiError, NotAcknowledged, StandIn
from bot.slack.manifest import load_manifest
from tests.demo.test_slack_blocks import BUTTON, field, option, plain

BUTTONS = [{"type": "actions", "elements": [BUTTON]}]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Form"),
    "submit": plain("Save"),
    "blocks": [
        field("views", "multi_external_select", min_query_length=1),
        field("note", "plain_text_input", initial_value="as it was"),
        field(
            "source",
            "static_select",
            {"dispatch_action": True, "optional": True},
            options=[option("shop"), option("crm")],
        ),
    ],
}


@contextmanager
def plain_bolt(transport):
    with StandIn(load_manifest()) as slack:
        slack.add_channel("C1", "sales", ["U1", "U2"])
        client = WebClient(slack.bot_token, base_url=slack.api_url)
        app = App(client=client, signing_secret=slack.signing_secret, process_before_response=True)
        rig = SimpleNamespace(slack=slack, app=app, client=client, events=[], failures=0)

        @app.event("app_mention")
        @app.event("message")
        def record(body):
            if body["event"]["type"] == "app_mention" and rig.failures:
                rig.failures -= 1
                raise RuntimeError("The state database is down.")
            rig.events.append(body)

        if transport == "http":
            server = make_server("127.0.0.1", 0, SlackRequestHandler(app), threaded=True)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            slack.request_urls.append(f"http://127.0.0.1:{server.port}/slack/events")
            yield rig
            server.shutdown()
        else:
            handler = SocketModeHandler(app, slack.app_token, ping_interval=0.5)
            handler.connect()
            # Before it reconnects, slack_sdk waits for a read to end: three seconds by default.
            handler.client.current_session.sock.settimeout(0.2)
            slack.wait(lambda: slack.sockets)
            yield rig
            handler.client.auto_reconnect_enabled = False
            slack.drop_sockets()
            threading.Thread(target=handler.close, daemon=True).start()  # It takes a second.


def open_on_command(app, view):
    @app.command("/datadesk")
    def begin(ack, client, command):
        client.views_open(trigger_id=command["trigger_id"], view=view)
        ack()


@pytest.fixture(params=["http", "socket"])
def rig(request):
    with plain_bolt(request.param) as rig:
        yield rig


def test_events_arrive_as_twins_and_again_when_redelivered_or_edited(rig):
    slack = rig.slack
    ts = slack.say("C1", "U1", "<@UBOT> hello")
    slack.settle()
    first = {body["event"]["type"]: body for body in rig.events}
    assert first["message"]["event"]["channel_type"] == "channel"
    assert "channel_type" not in first["app_mention"]["event"]

    slack.redeliver("C1", ts)
    slack.settle()
    assert len({body["event_id"] for body in rig.events}) == 2
    assert [delivery.retry for delivery in slack.deliveries] == [0, 0, 1, 1]

    rig.events.clear()
    slack.edit("C1", ts, "<@UBOT> goodbye")
    slack.settle()
    edit = {body["event"]["type"]: body["event"] for body in rig.events}
    assert edit["app_mention"]["ts"] == ts and "edited" in edit["app_mention"]
    assert edit["message"]["ts"] != ts and "user" not in edit["message"]


def test_a_failed_event_is_retried_until_it_is_acknowledged(rig):
    rig.slack.ack_seconds, rig.slack.retry_delays, rig.failures = 0.5, (0, 0, 0), 2
    rig.slack.say("C1", "U1", "<@UBOT> hello")
    rig.slack.settle()
    attempts = [(d.retry, d.acked) for d in rig.slack.deliveries if d.type == "app_mention"]
    assert attempts[:2] == [(0, False), (1, False)] and attempts[-1][1]


def test_a_command_is_answered_by_its_ack_and_five_uses_of_its_url(rig):
    statuses = []

    @rig.app.command("/datadesk")
    def answer(ack, respond, command):
        statuses.extend(respond(f"part {n}").status_code for n in range(6))
        ack(f"You said {command['text']}")

    assert rig.slack.command("C1", "U1", "é & co") == {"text": "You said é & co"}
    assert statuses == [200] * 5 + [400]
    assert len(rig.slack.ephemerals("U1")) == 6
    assert rig.slack.ephemerals("U2") == rig.slack.messages("C1") == []


def test_a_click_replaces_its_message_unless_told_not_to(rig):
    slack = rig.slack

    @rig.app.action("go")
    def answer(ack, respond, body):
        ack()
        respond("Done", replace_original=None if body["user"]["id"] == "U2" else False)

    rig.client.chat_postMessage(channel="C1", text="Ready?", blocks=BUTTONS)
    slack.click("U1", slack.messages("C1")[0], "go", "1")
    assert slack.messages("C1")[0]["text"] == "Ready?"
    assert slack.ephemerals("U1")[0]["text"] == "Done"

    slack.replay(slack.interactions[-1], "U2")
    assert slack.messages("C1")[0]["text"] == "Done"
    with pytest.raises(LookupError):
        slack.click("U1", slack.messages("C1")[0], "go")

    rig.client.chat_postEphemeral(channel="C1", user="U1", text="Ready?", blocks=BUTTONS)
    slack.click("U1", slack.ephemerals("U1")[-1], "go")
    assert "message" not in slack.interactions[-1]


def test_a_modal_from_opening_to_submission(rig):
    slack, submitted = rig.slack, []

    open_on_command(rig.app, FORM)

    @rig.app.options("views")
    def suggest(ack, body):
        ack(options=[option("x" * 200 if body["value"] == "bad" else "orders")])

    @rig.app.action("source")
    def switch(ack, client, body):
        view = body["view"]
        changed = FORM | {"title": plain("Changed")}
        client.views_update(view_id=view["id"], hash=view["hash"], view=changed)
        ack()

    @rig.app.view("form")
    def save(ack, view):
        submitted.append(values := view["state"]["values"])
        note = values["note"]["note"]["value"]
        if note in ("note", "nowhere"):
            return ack(response_action="errors", errors={note: "Say more."})
        return ack(response_action="push", view=FORM) if note == "more" else ack()

    assert slack.command("C1", "U1", "") == {}
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        rig.client.views_open(trigger_id=slack.interactions[0]["trigger_id"], view=FORM)
    assert slack.options("U1", "views", "or") == {"options": [option("orders")]}
    with pytest.raises(ApiError, match="invalid_options"):
        slack.options("U1", "views", "bad")
    slack.choose("U1", "source", "crm")
    assert slack.modal("U1")["title"]["text"] == "Changed"
    with pytest.raises(ValueError, match="views is required"):
        slack.submit("U1")
    with pytest.raises(ValueError, match="no option"):
        slack.submit("U1", source="other")
    with pytest.raises(ApiError, match="input block"):
        slack.submit("U1", views=["orders"], note="nowhere")
    assert slack.submit("U1", note="note")["errors"] == {"note": "Say more."}
    assert submitted[-1]["views"]["views"]["selected_options"] == [option("orders")]
    assert submitted[-1]["source"]["source"]["selected_option"] == option("crm")

    slack.submit("U1", note="more")
    assert slack.modal("U1")["title"]["text"] == "Form"
    slack.submit("U1", views="orders")
    assert submitted[-1]["note"]["note"]["value"] == "as it was"
    slack.submit("U1", note="fine")
    assert slack.modal("U1") is None


def test_app_home_is_published_and_clicked(rig):
    @rig.app.event("app_home_opened")
    def publish(event, client):
        client.views_publish(user_id=event["user"], view={"type": "home", "blocks": BUTTONS})

    rig.app.action("go")(lambda ack: ack())
    rig.slack.open_home("U1")
    rig.slack.click("U1", rig.slack.wait(lambda: rig.slack.home("U1")), "go")
    assert "response_url" not in rig.slack.interactions[-1]
    assert rig.slack.home("U2") is None


def test_a_command_with_no_listener_is_not_acknowledged(rig):
    rig.slack.ack_seconds = 0.2
    with pytest.raises(NotAcknowledged):
        rig.slack.command("C1", "U1", "help")


@pytest.mark.parametrize("rig", ["socket"], indirect=True)
@pytest.mark.parametrize("warn", [False, True])
def test_an_event_sent_while_the_socket_is_down_arrives_as_a_retry(rig, warn):
    rig.slack.retry_delays, rig.slack.ack_seconds = (0.1,) * 150, 0.5
    rig.slack.drop_sockets(warn)
    rig.slack.say("C1", "U1", "anyone there?")
    rig.slack.settle(20)
    assert rig.events[0]["event"]["text"] == "anyone there?"


@pytest.mark.parametrize("rig", ["socket"], indirect=True)
def test_a_burst_of_events_all_arrives(rig):
    sent = {rig.slack.say("C1", "U1", f"<@UBOT> {n}") for n in range(400)}
    rig.slack.settle(30)
    assert {body["event"]["ts"] for body in rig.events} == sent


@pytest.mark.parametrize("rig", ["http"], indirect=True)
def test_replicas_take_turns_and_a_dead_one_costs_a_retry(rig):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        rig.slack.request_urls.insert(0, f"http://127.0.0.1:{dead.getsockname()[1]}/")
        rig.slack.say("C1", "U1", "hello")
        rig.slack.settle()
    assert [(d.retry, d.acked) for d in rig.slack.deliveries] == [(0, False), (1, True)]


@pytest.mark.parametrize("rig", ["http"], indirect=True)
def test_changes_to_the_workspace_send_their_events_unless_quiet(rig):
    slack, seen = rig.slack, []
    rig.app.event(re.compile("member_|channel_|user_"))(lambda event: seen.append(event))
    slack.add_channel("G1", "board", ["U1"], kind="group")
    slack.add_channel("C2", "elsewhere", ["U1"], bot=False)
    slack.add_user("U9", team="T9")
    for act in (
        lambda: slack.join("G1", "U9"),
        lambda: slack.join("G1", "U2", quietly=True),
        lambda: slack.join("C2", "U2"),
        lambda: slack.leave("G1", "U2"),
        lambda: slack.update_user("U1", guest=True),
        lambda: slack.archive("C1"),  # The manifest does not subscribe to this.
        lambda: slack.share("G1", new_id="C3"),
        lambda: slack.unshare("C1"),
    ):
        act()
        slack.settle()
    joined, left, changed, *shared, unshared = seen
    assert (joined["type"], joined["team"]) == ("member_joined_channel", "T9")
    assert (left["type"], left["user"]) == ("member_left_channel", "U2")
    assert changed["user"]["is_restricted"]
    assert {event["type"] for event in shared} == {"channel_id_changed", "channel_shared"}
    assert (unshared["type"], unshared["channel"]) == ("channel_unshared", "C1")
    assert len(slack.deliveries) == len(seen)
    assert rig.client.conversations_info(channel="C3")["channel"]["is_ext_shared"]


@pytest.mark.parametrize("rig", ["http"], indirect=True)
def test_a_direct_message_has_no_twin_and_the_bot_hears_itself(rig):
    rig.slack.say(rig.slack.dm("U1"), "U1", "<@UBOT> hello")
    rig.client.chat_postMessage(channel="C1", text="I am <@UBOT>")
    rig.slack.settle()
    assert [delivery.type for delivery in rig.slack.deliveries] == ["message", "message"]
