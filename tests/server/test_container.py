"""The container path, as far as it runs without an engine.

testcontainers and Docker's client are real. They talk to a stand-in for the engine, which notes what it is asked
and says that the container is the Neo4j that the tests already run.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from testcontainers.core.config import testcontainers_config

from fofgraph.stores.neo4j.server.release import CURRENT
from tests.support.container import neo4j_container


class Engine(BaseHTTPRequestHandler):
    def answer(self):
        path = urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append((self.command, path.rpartition("/")[2], body and json.loads(body)))
        ports = {"7687/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(self.server.bolt_port)}]}
        facts = {"ApiVersion": "1.47", "Id": "one", "Config": {"Tty": True}, "State": {"Status": "running"}}
        facts["NetworkSettings"] = {"Ports": ports}
        reply = "Remote interface available at" if path.endswith("/logs") else json.dumps(facts)
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply.encode())

    do_GET = do_POST = do_DELETE = answer


@pytest.fixture
def engine(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.asked = []
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("DOCKER_TLS_VERIFY", raising=False)
        monkeypatch.setattr(testcontainers_config, "tc_properties", {})  # they could name a real engine
        yield server
        server.shutdown()


def test_one_container_is_made_on_loopback_and_removed(engine, neo4j_servers):
    real = neo4j_servers("2026.08").credentials
    engine.bolt_port = urlsplit(real.uri).port
    with neo4j_container(real.password) as credentials:
        assert credentials == real
    [made] = [body for _, action, body in engine.asked if action == "create"]
    assert made["Image"] == f"neo4j:{CURRENT.version}-community"
    assert made["HostConfig"]["PortBindings"] == {"7687/tcp": [{"HostIp": "127.0.0.1", "HostPort": ""}]}
    assert engine.asked[-1][:2] == ("DELETE", "one")

    # The image's own rule for the names of settings, so that a misspelt one in compose.yaml is found here.
    settings = dict(variable.removeprefix("NEO4J_").split("=", 1) for variable in made["Env"])
    assert settings.pop("AUTH") == f"neo4j/{real.password}"
    settings = {name.replace("_", ".").replace("..", "_"): value for name, value in settings.items()}
    own = dict(neo4j_servers("2026.08")("SHOW SETTINGS $names YIELD name, value", names=list(settings)))
    policy = "dbms.security.http_static_content_security_policy_header"  # which names the ports
    assert own | {policy: settings[policy]} == settings
    public = {line for line in CURRENT.settings if not line.startswith("internal.")}
    assert public <= {f"{name}={value}" for name, value in settings.items()}
