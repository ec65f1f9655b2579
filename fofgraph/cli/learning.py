"""`evaluate` and `train`."""

COMMANDS = {}  # each command, with its examples, as in cli/loading.py
