"""Measures scores on held-out follows, and trains the learned score on them."""
