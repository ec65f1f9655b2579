"""The functions behind the commands. `fofgraph` re-exports them."""
