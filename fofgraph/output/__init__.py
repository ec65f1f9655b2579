"""Writes results out."""
