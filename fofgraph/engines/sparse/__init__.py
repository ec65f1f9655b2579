"""Exact suggestions from a Numba kernel over CSR arrays. docs/kernel.md says how it works."""

lazy from fofgraph.engines.sparse.bulk import rank_users
lazy from fofgraph.engines.sparse.single import Suggester

__all__ = ["Suggester", "rank_users"]
