"""Connections to a running service. Each one stays with one worker."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPMessage
from threading import Event
from time import monotonic, sleep
from typing import NamedTuple
from urllib.parse import urlencode

READ_TOKEN = "a-token-that-only-reads"


class Response(NamedTuple):
    status: int
    headers: HTTPMessage
    text: str

    def json(self):
        return json.loads(self.text)

    def error(self):
        """The status, the code and the message."""
        [(key, error)] = self.json().items()
        assert (key, list(error)) == ("error", ["code", "message"])
        assert "--" not in error["message"]
        return self.status, error["code"], error["message"]


class Client:
    def __init__(self, service, token=None):
        self.connection = HTTPConnection(service.url.removeprefix("http://"), timeout=60)
        self.headers = {"Authorization": f"Bearer {token or service.token}"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def send(self, method, path, body=None, headers=None):
        self.connection.request(method, path, body, self.headers if headers is None else headers)
        return self.response()

    def response(self):
        response = self.connection.getresponse()
        return Response(response.status, response.headers, response.read().decode())

    def get(self, path, **query):
        return self.send("GET", f"{path}?{urlencode(query, doseq=True)}")

    def post(self, *events):
        """Events are objects, or text such as "add follow ana zoe"."""
        fields = ("action", "kind", "source", "target")
        batch = [
            dict(zip(fields, each.split(), strict=False)) if isinstance(each, str) else each
            for each in events
        ]
        return self.send("POST", "/v1/events", json.dumps(batch))

    def edit(self, *events):
        response = self.post(*events)
        assert response.status == 200, response.text
        return response.json()["changed"]

    def rows(self, **query):
        response = self.get("/v1/suggestions", **query)
        assert response.status == 200, response.text
        return response.json()["suggestions"]

    def candidates(self, user, **query):
        return [row["candidate"] for row in self.rows(user=user, **query)]


@contextmanager
def client_of_each_worker(service):
    """The kernel chooses the worker, so this connects until each has a connection."""
    workers, clients = service.workers(), {}
    try:
        while len(clients) < len(workers):
            client = Client(service)
            client.get("/healthz")
            port = client.connection.sock.getsockname()[1]
            [worker] = [
                w for w in workers if any(c.raddr and c.raddr.port == port for c in w.net_connections())
            ]
            if clients.setdefault(worker, client) is not client:
                client.connection.close()
        yield list(clients.values())
    finally:
        for client in clients.values():
            client.connection.close()


def eventually(holds, seconds=60):
    deadline = monotonic() + seconds
    while not holds():
        assert monotonic() < deadline
        sleep(0.05)


@contextmanager
def answers_meanwhile(service, **query):
    """Keeps asking one worker, which must not fail. Yields a list that gains each answer unlike the last."""
    answers, done = [], Event()

    def ask(client):
        if [rows := client.rows(**query)] != answers[-1:]:
            answers.append(rows)

    def keep_asking(client):
        while not done.wait(0.005):
            ask(client)
        ask(client)

    with Client(service) as client, ThreadPoolExecutor() as pool:
        ask(client)
        asking = pool.submit(keep_asking, client)
        try:
            yield answers
        finally:
            done.set()
        asking.result()
