"""The learned score: walks find candidates, and boosted trees rank them."""

from fofgraph.engines.learned.model import Model

__all__ = ["Model"]
