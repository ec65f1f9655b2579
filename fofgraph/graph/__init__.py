"""The graph, its edits, who may be suggested to whom, the scores and the shape of an answer."""
