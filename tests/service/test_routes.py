"""What each route answers and refuses."""

from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.service import limits
from tests.service.client import READ_TOKEN, Client, client_of_each_worker, eventually

pytestmark = pytest.mark.slow

QUESTIONS = [
    *({"score": score} for score in FORMULA_SCORES),
    {"top": 2, "min_mutuals": 2},
    {"top": 12, "fill": "popular"},
    {"where": ["age >= 18", "group != nowhere"], "show": ["age", "group"]},
    {"same": ["group"], "show": ["joined"]},
    {"exclude": ["fay", "gus"]},
]


def flags(query):
    pairs = [
        (name, each) for name, value in query.items() for each in (value if type(value) is list else [value])
    ]
    return [word for name, value in pairs for word in (f"--{name.replace('_', '-')}", value)]


@pytest.mark.parametrize("query", QUESTIONS, ids=str)
def test_suggestions_are_those_of_the_command(client, cli, query):
    rows = cli.json("suggest", "ana", *flags(query))
    assert client.get("/v1/suggestions", user="ana", **query).json() == {"user": "ana", "suggestions": rows}
    assert rows


@pytest.mark.parametrize("query", [{}, {"score": "jaccard"}, {"where": ["age > 18"]}], ids=str)
def test_an_explanation_is_that_of_the_command(client, cli, query):
    answer = client.get("/v1/explanation", user="ana", candidate="fay", **query).json()
    assert answer == cli.json("explain", "ana", "fay", *flags(query))


def test_pages_add_up_to_the_list(client):
    for query in ({}, {"fill": "popular"}):
        pages = [client.rows(user="ana", top=2, offset=offset, **query) for offset in range(0, 20, 2)]
        assert [row for page in pages for row in page] == client.rows(user="ana", top=20, **query)
        assert (len(pages[1]), pages[-1]) == (2, [])


def test_a_newcomer_is_answered_from_their_follows(client, cli):
    rows = cli.json("suggest", "--follows", "ben,cara")
    assert client.rows(follows="ben,cara") == client.rows(follows=["ben", "cara"]) == rows != []
    client.edit("add follow x,y x,z")
    assert [row["candidate"] for row in client.rows(follows="x,y")] == ["x,z"]
    assert client.rows(follows="x,y", exclude="x,z") == []


@pytest.mark.parametrize("user", ["nobody", "ANA", "@ana", "Ana Lima"])
def test_only_an_exact_id_finds_a_user(client, user):
    assert client.get("/v1/suggestions", user=user).error()[:2] == (404, "unknown_user")
    assert client.get("/v1/explanation", user="ben", candidate=user).error()[:2] == (404, "unknown_user")
    assert {row["filled"] for row in client.rows(user=user, fill="popular")} == {True}


def test_people_are_found_by_part_of_an_id_or_name(client):
    def found(text):
        return [(user["id"], user["name"]) for user in client.get("/v1/users", q=text).json()["users"]]

    client.edit(*(f"add user 0seek{number}" for number in range(30)), "add user seek")
    assert found("WONG") == [("fay", "Fay Wong")]
    assert found("לוי") == [("ben", "בן לוי")]
    assert (found("seek")[0], len(found("seek"))) == (("seek", None), 20)
    assert found(".*") == []


def test_stats_are_those_of_the_command_without_a_path(client, cli):
    stats = cli.json("stats")
    assert client.get("/v1/stats").json() == stats | {"location": None}
    status = client.get("/v1/status").json()
    assert (status["users"], status["follows"]) == (stats["users"], stats["follows"])


@pytest.mark.parametrize(
    ("query", "code", "words"),
    [
        ("", "bad_parameter", "`user` or `follows`"),
        ("user=ana&follows=ben", "bad_parameter", "`user` or `follows`"),
        ("user=ana&user=ben", "bad_parameter", "only once"),
        ("user=%ff", "bad_parameter", "UTF-8"),
        ("user=ana&wher=age%3E3", "unknown_parameter", "'wher'"),
        ("user=ana&top=1001", "bad_parameter", "`top` takes a whole number from 1 to 1,000"),
        ("user=ana&top=all", "bad_parameter", "`top`"),
        ("user=ana&offset=-1", "bad_parameter", "`offset`"),
        ("user=ana&score=best", "bad_parameter", "jaccard"),
        ("user=ana&score=learned", "no_model", "train"),
        ("user=ana&where=age", "bad_rule", "`where` takes"),
        ("user=ana&same=height", "unknown_column", "age"),
        pytest.param(
            "follows=" + "a," * limits.MAX_IDS + "a", "bad_parameter", "at most 2,000", id="follows"
        ),
    ],
)
def test_a_wrong_question_is_refused_in_the_words_of_a_query(client, shared_home, query, code, words):
    status, given, message = client.send("GET", f"/v1/suggestions?{query}").error()
    assert (status, given) == (400, code)
    assert words in message
    assert shared_home.name not in message


def test_wrong_routes_and_methods_are_errors_too(client):
    assert client.get("/v2/suggestions").error()[:2] == (404, "unknown_route")
    assert client.get("/v1/events").error()[:2] == (405, "wrong_method")
    assert client.send("HEAD", "/healthz", headers={}).status == 200


def test_a_batch_is_all_or_nothing_and_can_be_sent_again(client):
    batch = "add follow p q", "add follow q r"
    status, code, message = client.post(*batch, "add follow p").error()
    assert (status, code, "Event 3" in message) == (400, "bad_event", True)
    assert client.get("/v1/suggestions", user="p").status == 404
    assert (client.edit(*batch), client.edit(*batch), client.edit()) == (2, 0, 0)
    assert client.candidates("p") == ["r"]


def test_a_number_is_the_id_with_those_digits_or_is_refused(client):
    follow = {"action": "add", "kind": "follow"}
    client.edit(follow | {"source": 2**53 + 1, "target": 7}, follow | {"source": "7", "target": "007"})
    assert client.candidates(2**53 + 1) == ["007"]
    assert client.post(follow | {"source": 10**25 + 1, "target": 7}).error()[:2] == (400, "bad_event")


@pytest.mark.parametrize("body", ["", "{}", "[", b"[\xff]", "[" * 5000], ids=range(5))
def test_a_body_has_to_be_a_json_array(client, body):
    assert client.send("POST", "/v1/events", body).error()[:2] == (400, "bad_json")


def test_large_batches_and_bodies_are_refused(service, client):
    assert client.edit(*["add user ana"] * limits.MAX_EVENTS) == 0
    assert client.post(*["add user ana"] * (limits.MAX_EVENTS + 1)).error()[:2] == (413, "too_large")
    promised = client.headers | {"Content-Length": str(10**10)}
    assert client.send("POST", "/v1/events", headers=promised).error()[:2] == (413, "too_large")
    for body in (b" " * 3 * limits.MAX_BODY_BYTES, iter([b" " * limits.MAX_BODY_BYTES] * 3)):
        with Client(service) as another:
            assert another.send("POST", "/v1/events", body).error()[:2] == (413, "too_large")


def test_a_slow_client_holds_up_nobody(service):
    with client_of_each_worker(service) as slow, client_of_each_worker(service) as others:
        for client in slow:
            client.connection.request("POST", "/v1/events", "[", client.headers | {"Content-Length": "2"})
        assert all(client.candidates("ana") and client.edit() == 0 for client in others)
        for client in slow:
            client.connection.send(b"]")
            assert client.response().json() == {"changed": 0}


def test_a_body_that_breaks_off_changes_nothing(service, client):
    body = '[{"action": "add", "kind": "follow", "source": "cut", "target": "ana"}]'
    with Client(service) as cut:
        cut.connection.request(
            "POST", "/v1/events", body, cut.headers | {"Content-Length": str(len(body) + 1)}
        )
    eventually(lambda: 'route="/v1/events",status="408"' in client.get("/metrics").text, 30)
    assert client.get("/v1/suggestions", user="cut").status == 404


def test_every_route_with_data_needs_the_token_in_its_header(service, client):
    paths = client.get("/openapi.json").json()["paths"]
    wrong = [{}, {"Cookie": f"token={service.token}", "Host": "rebound.example"}] + [
        {"Authorization": value}
        for value in (
            "Bearer",
            "Bearer é",
            service.token,
            f"Basic {service.token}",
            f"Bearer {service.token[:-1]}",
        )
    ]
    for path in paths.keys() - {"/", "/healthz"}:
        for headers in wrong:
            response = client.send(
                next(iter(paths[path])).upper(), f"{path}?token={service.token}", None, headers
            )
            assert response.error()[:2] == (401, "unauthorized")
            assert service.token not in response.text
    assert [client.send("GET", path, headers={}).status for path in ("/", "/healthz")] == [200, 200]


def test_the_second_token_only_reads(service):
    with Client(service, READ_TOKEN) as reader:
        assert reader.post("remove user ana").error()[:2] == (403, "read_only")
    with Client(service, READ_TOKEN) as reader:
        assert reader.candidates("ana")


def test_it_listens_on_loopback_and_keeps_its_token_private(service, shared_home):
    assert (shared_home / "token").stat().st_mode & 0o777 == 0o600
    for worker in service.workers():
        assert service.token not in " ".join(worker.cmdline())
        assert {each.laddr.ip for each in worker.net_connections() if each.status == "LISTEN"} == {
            "127.0.0.1"
        }


def test_an_erased_id_has_left_the_files_when_that_is_acknowledged(service, client, shared_home):
    def holders():
        return [file for file in shared_home.rglob("*") if file.is_file() and b"leaver" in file.read_bytes()]

    client.edit("add follow leaver ana")
    assert holders()
    assert client.edit("remove user leaver") == 1
    assert holders() == []
    eventually(
        lambda: (
            not any(
                "snapshot (deleted)" in Path(f"/proc/{w.pid}/maps").read_text() for w in service.workers()
            )
        ),
        5,
    )


def test_metrics_cover_all_workers(service):
    def figures(client):
        families = text_string_to_metric_families(client.get("/metrics").text)
        found = {
            (each.name, *sorted(each.labels.values())): each.value for f in families for each in f.samples
        }
        requests = found.get(("fofgraph_request_seconds_count", "/v1/events", "200"), 0)
        return requests, found["fofgraph_events_total",], found["fofgraph_workers",]

    with client_of_each_worker(service) as clients:
        requests, events, _ = figures(clients[0])
        for client in clients:
            client.edit("add user ana", "add user ben")
        eventually(lambda: [figures(client) for client in clients] == [(requests + 2, events + 4, 2)] * 2, 5)


def test_a_second_service_does_not_share_the_port(service, client, cli):
    assert "--port" in cli.error("serve", "--port", client.connection.port)
