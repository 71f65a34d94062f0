"""The baseline for speed.py: a Bolt bot with default settings and the loop in its listener.

It stores nothing and checks nothing, and a restart loses whatever it was doing.
"""

import json
import os
import sqlite3
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import requests
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient

PARAMETERS = {"type": "object", "properties": {"sql": {"type": "string"}}}
TOOL = {"type": "function", "function": {"name": "run_query", "parameters": PARAMETERS}}


def complete(messages):
    request = {"model": os.environ["MODEL_NAME"], "messages": messages, "tools": [TOOL]}
    url = f"{os.environ['MODEL_BASE_URL']}/chat/completions"
    return requests.post(url, json=request, timeout=60).json()["choices"][0]["message"]


def run_query(sql):
    with closing(sqlite3.connect(os.environ["DATABASE_URL"].removeprefix("sqlite:///"))) as shop:
        return json.dumps(shop.execute(sql).fetchall())


def main():
    client = WebClient(os.environ["SLACK_BOT_TOKEN"], base_url=os.environ["SLACK_API_URL"])
    count = os.environ.get("PLAIN_THREADS")
    app = App(client=client, listener_executor=count and ThreadPoolExecutor(int(count)))
    threads = defaultdict(list)

    @app.event("app_mention")
    def answer(event, say):
        thread = event.get("thread_ts", event["ts"])
        say("Working on it…", thread_ts=thread)
        messages = threads[thread]
        messages.append({"role": "user", "content": event["text"]})
        while (reply := complete(messages)).get("tool_calls"):
            messages.append(reply)
            for call in reply["tool_calls"]:
                rows = run_query(**json.loads(call["function"]["arguments"]))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": rows})
        messages.append(reply)
        say(reply["content"], thread_ts=thread)

    app.event("message")(lambda: None)
    print(json.dumps({"event": "ready", "port": 0}), flush=True)
    SocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start()


if __name__ == "__main__":
    main()
