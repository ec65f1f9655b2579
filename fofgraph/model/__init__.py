"""What every layer shares: the graph, its ids, the scores and the shape of an answer."""
