"""Lets a command's parameter that is a dataclass stand for its fields, as options."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer is to see it, with each group's fields as options of its own."""

    @wraps(command)
    def flattened(**values: Any) -> None:
        _call(command, values)

    parameters = list(_flat_parameters(command))
    flattened.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened


def _flat_parameters(target: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    """Its own first, so that `--help` starts with what is particular to the command."""
    parameters = inspect.signature(target).parameters.values()
    yield from (
        each.replace(kind=each.KEYWORD_ONLY) for each in parameters if not is_dataclass(each.annotation)
    )
    for group in (each.annotation for each in parameters if is_dataclass(each.annotation)):
        yield from _flat_parameters(group)  # type: ignore[arg-type]


def _call(target: Any, values: dict[str, Any]) -> Any:
    parameters = inspect.signature(target).parameters.items()
    return target(
        **{
            name: _call(each.annotation, values) if is_dataclass(each.annotation) else values[name]
            for name, each in parameters
        }
    )
