"""The ways to rank suggestions."""
