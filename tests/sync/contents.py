"""A store's contents and edits as short sentences."""

import fofgraph
from fofgraph.graph.graph import NO_TIME
from fofgraph.graph.sets import exclusion_rows

EXCLUSIONS = frozendict(block="ana cy", dismiss="ana di", avoid="ana far", hidden="cy", private="bo")


def sync(store, app, **options):
    return fofgraph.sync(store, app.path, **{"queries": app.queries} | options)


def edit(store, *sentences):
    """Such as `add block ana cy`."""
    fields = "action", "kind", "source", "target"
    fofgraph.apply(store, [dict(zip(fields, sentence.split(), strict=False)) for sentence in sentences])


def contents(store):
    """Such as `follow ana bo 12`, with the time, and `profile cy far Cy`, with the columns in order."""
    graph = store.graph()
    ids, follows = graph.ids, graph.follows
    rows = [
        *exclusion_rows(graph),
        *(
            ("follow", ids[source], ids[target], None if time == NO_TIME else time)
            for source, target, time in zip(
                follows.sources(), follows.targets, graph.follow_times(), strict=True
            )
        ),
        *(
            ("profile", user, *values)
            for n, user in enumerate(ids)
            if (values := graph.profiles.of(n).values())
        ),
    ]
    return {" ".join(str(cell) for cell in row if cell is not None) for row in rows}
