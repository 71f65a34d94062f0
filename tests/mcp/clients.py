"""The SDK's own client, over each transport."""

import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.rig import ASKER, SALES

MAIN = "from bot.cli.main import main; main()"


def new_token(rig, user=ASKER, channel=SALES):
    rig.cli("token", "allow", channel)
    return rig.cli("token", "create", "--user", user, "--channel", channel).stdout.strip()


class Connected:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def call(self, name, **arguments):
        result = self._portal.call(self.client.call_tool, name, arguments)
        assert result.is_error == ("error" in result.structured_content) or name == "ask"
        return result.structured_content


@contextmanager
def connected(rig, transport="http", mode="auto", token=None, channel=SALES):
    @asynccontextmanager
    async def client():
        headers = {"Authorization": f"Bearer {token}"}
        async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
            if transport == "http":
                server = streamable_http_client(f"{rig.url}/mcp", http_client=http)
            else:
                arguments = ["-c", MAIN, "mcp", "--channel", channel]
                server = StdioServerParameters(
                    command=sys.executable, args=arguments, env=rig.env, cwd=rig.folder
                )
            async with Client(server, mode=mode) as opened:
                yield opened

    token = token or (transport == "http" and new_token(rig, channel=channel))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client()) as opened:
        yield Connected(portal, opened)
