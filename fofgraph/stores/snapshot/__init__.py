"""The store that needs no server: an immutable snapshot, and a log of the edits since."""
