import pytest

from fofgraph.cli.terminal import as_typed
from fofgraph.errors import InputError, worded
from fofgraph.readers import read
from fofgraph.readers.options import Reading


@pytest.fixture
def save(tmp_path):
    def save(content, name="f.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def follows():
    """The follows that are read, like "a>b b>c"; users who have none come last."""

    def follows(data, **options):
        graph = read(data, Reading(**options)).graph
        ids, links = list(graph.ids), graph.follows
        pairs = [f"{ids[a]}>{ids[b]}" for a, b in zip(links.sources(), links.targets, strict=True)]
        return " ".join(pairs + [ids[user] for user in (graph.following + graph.followers == 0).nonzero()[0]])

    return follows


@pytest.fixture
def refusal(tmp_path):
    def refusal(data, **options):
        with pytest.raises(InputError) as caught:
            read(data, Reading(**options))
        return worded(caught.value.message, as_typed).replace(f"{tmp_path}/", "")

    return refusal
