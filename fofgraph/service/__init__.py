"""The HTTP service: a thin layer over a store, run by granian."""
