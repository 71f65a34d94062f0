"""A TCP proxy on loopback that can go mute, as a peer behind a broken network does.

with Proxy(server.port) as proxy:
    url = proxy.url(server_url)
    with proxy.muted():
        ...  # Connections are accepted, and nothing passes on them or on those already open.
"""

import socket
import threading
from contextlib import contextmanager, suppress

from sqlalchemy import make_url


class Proxy:
    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._listener.getsockname()[1]
        self.accepted = 0  # Connections so far.
        self.holding = threading.Event()  # Set once a client has sent something into the silence.
        self._speaking = threading.Event()
        self._speaking.set()
        self._links = {}  # Each client's socket, and the one to the server.
        self._frozen = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, url):
        """The same URL, through the proxy."""
        return make_url(url).set(port=self.port).render_as_string(hide_password=False)

    def mute(self):
        """What is sent from now on is held, and delivered by `resume`."""
        self.holding.clear()
        self._speaking.clear()

    def resume(self):
        self._speaking.set()

    @contextmanager
    def muted(self):
        self.mute()
        try:
            yield self
        finally:
            self.resume()

    def freeze(self):
        """The open connections stay silent for good, as after a failover. New ones work."""
        self._frozen.update(list(self._links))

    def drop(self):
        """Closes the open connections."""
        for link in list(self._links.items()):
            _shut(*link)

    def close(self):
        _shut(self._listener)
        self._listener.close()
        self.drop()
        self.resume()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.accepted += 1
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._links[client] = server
            back = threading.Thread(target=self._pump, args=[server, client, client], daemon=True)
            back.start()
            self._pump(client, server, client)
            _shut(client, server)
            back.join()
            del self._links[client]

    def _pump(self, sender, receiver, client):
        with suppress(OSError):
            while data := sender.recv(65536):
                if not self._speaking.is_set():
                    self.holding.set()
                    self._speaking.wait()
                if client not in self._frozen:
                    receiver.sendall(data)
        self._speaking.wait()  # Not even the end of a connection gets through the silence.
        if client not in self._frozen:
            _shut(receiver)


def _shut(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
