"""Loads, edits and written-back suggestions: all that changes the database."""
