"""Lets a command's parameter that is a dataclass stand for its fields, as options."""

import inspect
from collections.abc import Callable, Iterator, Set
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer is to see it. A group's field keeps its default if the command has one of that name."""

    @wraps(command)
    def flattened(**values: Any) -> None:
        _call(command, values, frozenset())

    parameters = list(_flat_parameters(command, frozenset()))
    flattened.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened


def _split(target: Any, taken: Set[str]) -> tuple[dict[str, inspect.Parameter], dict[str, Any]]:
    """Its own parameters, and its groups."""
    parameters = inspect.signature(target).parameters
    groups = {name: each.annotation for name, each in parameters.items() if is_dataclass(each.annotation)}
    return {
        name: each for name, each in parameters.items() if name not in groups and name not in taken
    }, groups


def _flat_parameters(target: Any, taken: Set[str]) -> Iterator[inspect.Parameter]:
    """Its own first, so that `--help` starts with what is particular to the command."""
    own, groups = _split(target, taken)
    yield from (each.replace(kind=each.KEYWORD_ONLY) for each in own.values())
    for group in groups.values():
        yield from _flat_parameters(group, {*taken, *own})


def _call(target: Any, values: dict[str, Any], taken: Set[str]) -> Any:
    own, groups = _split(target, taken)
    made = {name: _call(group, values, {*taken, *own}) for name, group in groups.items()}
    return target(**{name: values[name] for name in own}, **made)
