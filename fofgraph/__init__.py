"""Who to follow: exact, explained friends-of-friends suggestions. docs/python.md is the guide."""

from fofgraph.errors import (
    FofgraphError,
    InputError,
    OutputError,
    SetupError,
    StoreError,
    UnknownUserError,
    UsageError,
)
lazy from fofgraph.api.editing import add, apply, remove
lazy from fofgraph.api.everyone import AllSuggestions, suggest_all
lazy from fofgraph.api.explaining import explain
lazy from fofgraph.api.learning import evaluate, train
lazy from fofgraph.api.loading import export, load
lazy from fofgraph.api.pages import explain_page, suggest_page
lazy from fofgraph.api.results import Suggestions
lazy from fofgraph.api.server import browser_query, server_status, start_server, stop_server
lazy from fofgraph.api.sources import read
lazy from fofgraph.api.spark import suggest_all_on_spark
lazy from fofgraph.api.statistics import stats
lazy from fofgraph.api.suggesting import suggest
lazy from fofgraph.api.syncing import preset_queries, sync
lazy from fofgraph.base.progress import Progress
lazy from fofgraph.graph.events import Event
lazy from fofgraph.graph.ranking import Suggestion
lazy from fofgraph.stores.neo4j.schema import Schema
lazy from fofgraph.stores.opening import open_store
lazy from fofgraph.stores.store import Store

__all__ = [
    "AllSuggestions",
    "Event",
    "FofgraphError",
    "InputError",
    "OutputError",
    "Progress",
    "Schema",
    "SetupError",
    "Store",
    "StoreError",
    "Suggestion",
    "Suggestions",
    "UnknownUserError",
    "UsageError",
    "add",
    "apply",
    "browser_query",
    "evaluate",
    "explain",
    "explain_page",
    "export",
    "load",
    "open_store",
    "preset_queries",
    "read",
    "remove",
    "server_status",
    "start_server",
    "stats",
    "stop_server",
    "suggest",
    "suggest_all",
    "suggest_all_on_spark",
    "suggest_page",
    "sync",
    "train",
]
