"""The page at `/`. It holds no data, so it needs no token; its script asks for one."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from fofgraph.graph.scores import SCORES
from fofgraph.output.page import TEMPLATES
from fofgraph.service.limits import MAX_TOP
from fofgraph.service.replies import HTML, Reply, headers_for

_FILES = Path(__file__).with_name("page_files")
_FORBIDDEN = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

FRAGMENT_HEADERS = headers_for(HTML, ("content-security-policy", _FORBIDDEN))


@cache
def home_page() -> Reply:
    """Its policy allows its own style and script, requests to the service, and nothing else."""
    html, css, script = (_FILES.joinpath(f"home.{end}").read_text("utf-8") for end in ("html", "css", "js"))
    style = f"{TEMPLATES.get_template('page.css').render()}\n{css}"
    page = TEMPLATES.from_string(html).render(style=style, script=script, scores=SCORES, max_top=MAX_TOP)
    policy = f"{_FORBIDDEN}; connect-src 'self'; style-src {_hash(style)}; script-src {_hash(script)}"
    return Reply(200, headers_for(HTML, ("content-security-policy", policy)), page.encode())


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
