"""Who to follow: exact, explained friends-of-friends suggestions. docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fofgraph.errors import (
    FofgraphError,
    InputError,
    OutputError,
    SetupError,
    StoreError,
    UnknownUserError,
    UsageError,
)

if TYPE_CHECKING:
    from fofgraph.api.editing import add as add
    from fofgraph.api.editing import remove as remove
    from fofgraph.api.everyone import AllSuggestions as AllSuggestions
    from fofgraph.api.everyone import suggest_all as suggest_all
    from fofgraph.api.explaining import explain as explain
    from fofgraph.api.learning import evaluate as evaluate
    from fofgraph.api.learning import train as train
    from fofgraph.api.loading import export as export
    from fofgraph.api.loading import load as load
    from fofgraph.api.loading import read as read
    from fofgraph.api.pages import explain_page as explain_page
    from fofgraph.api.pages import suggest_page as suggest_page
    from fofgraph.api.results import Suggestions as Suggestions
    from fofgraph.api.server import browser_query as browser_query
    from fofgraph.api.server import server_status as server_status
    from fofgraph.api.server import start_server as start_server
    from fofgraph.api.server import stop_server as stop_server
    from fofgraph.api.spark import suggest_all_on_spark as suggest_all_on_spark
    from fofgraph.api.statistics import stats as stats
    from fofgraph.api.suggesting import suggest as suggest
    from fofgraph.base.progress import Progress as Progress
    from fofgraph.graph.ranking import Suggestion as Suggestion
    from fofgraph.stores.neo4j.schema import Schema as Schema
    from fofgraph.stores.opening import open_store as open_store
    from fofgraph.stores.store import Store as Store

# Imported on first use, so that each command pays only for the libraries that it needs.
_LAZY = {
    "api.editing": ("add", "remove"),
    "api.everyone": ("AllSuggestions", "suggest_all"),
    "api.explaining": ("explain",),
    "api.learning": ("evaluate", "train"),
    "api.loading": ("export", "load", "read"),
    "api.pages": ("explain_page", "suggest_page"),
    "api.results": ("Suggestions",),
    "api.server": ("browser_query", "server_status", "start_server", "stop_server"),
    "api.spark": ("suggest_all_on_spark",),
    "api.statistics": ("stats",),
    "api.suggesting": ("suggest",),
    "base.progress": ("Progress",),
    "graph.ranking": ("Suggestion",),
    "stores.neo4j.schema": ("Schema",),
    "stores.opening": ("open_store",),
    "stores.store": ("Store",),
}
_MODULES = {name: module for module, names in _LAZY.items() for name in names}

__all__ = [
    "FofgraphError",
    "InputError",
    "OutputError",
    "SetupError",
    "StoreError",
    "UnknownUserError",
    "UsageError",
]
__all__ += _MODULES

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'fofgraph' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"fofgraph.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
