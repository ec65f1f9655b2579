"""A link to a test's own server that is slow, or breaks."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit


class Proxy:
    """Listens on loopback. `drop_after` names bytes from the client, after which it gets no more answers."""

    def __init__(self, credentials, round_trip=0.0):
        self.drop_after = None
        self._round_trip = round_trip
        self._server = urlsplit(credentials.uri)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.credentials = replace(credentials, uri=f"bolt://127.0.0.1:{self._listener.getsockname()[1]}")
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client):
        with client, socket.create_connection((self._server.hostname, self._server.port)) as server:
            answers = threading.Thread(target=self._pump, args=(server, client, False), daemon=True)
            answers.start()
            self._pump(client, server, True)
            answers.join()

    def _pump(self, source, sink, asking):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                time.sleep(self._round_trip / 2)
                if asking and self.drop_after and self.drop_after in data:
                    self.drop_after = None
                    source.shutdown(socket.SHUT_RDWR)
                    sink.sendall(data)
                    return  # the other pump ends when the server has answered
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
