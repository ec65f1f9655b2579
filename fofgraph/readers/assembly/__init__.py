"""The last step: decides what the columns of each table mean, checks its rows, and builds one graph."""
