"""`add` and `remove` in Neo4j."""

import numpy as np

from fofgraph.base.text import counted
from fofgraph.graph.edits import Edit
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.write_back import delete_rows_touched_by
from fofgraph.stores.neo4j.writing import Nodes, Writer
from fofgraph.stores.store import Edited


def apply_edit(writer: Writer, edit: Edit, meta: Meta) -> Edited:
    change, kind = edit.change, edit.kind
    nodes = writer.find_users(change.ids)
    unknown = change.ids.select(nodes < 0)
    if edit.action == "add":
        nodes = writer.create_missing_users(change.ids, nodes)
    if kind == "user":
        if edit.action == "add":
            return Edited(len(unknown), unknown)
        return Edited(change.users - len(unknown), unknown, _remove_users(writer, nodes[nodes >= 0], meta))

    if kind in change.flags:
        ends = {"a": nodes[change.flags[kind]]}
    else:
        ends = {"a": nodes[change.links[kind].sources()], "b": nodes[change.links[kind].targets]}
    changing = writer.present(kind, **ends) == (edit.action == "remove")
    ends = {name: column[changing] for name, column in ends.items()}

    # The rows to delete are found along the paths, so they are looked for while those exist.
    if edit.action == "add":
        writer.add(kind, None if change.times is None else change.times[changing], **ends)
    delete_rows_touched_by(writer, kind, meta, **ends)
    if edit.action == "remove":
        writer.remove(kind, **ends)
    return Edited(int(np.count_nonzero(changing)), unknown)


def _remove_users(writer: Writer, nodes: Nodes, meta: Meta) -> tuple[str, ...]:
    delete_rows_touched_by(writer, "user", meta, a=nodes)
    left = writer.disown(writer.delete_bare_users(nodes))
    if not left:
        return ()
    return (
        f"Other data, which is not fofgraph's to delete, still hangs on {counted(len(left), 'node')}; "
        f"see it with MATCH (n) WHERE elementId(n) IN {left} RETURN n.",
    )
