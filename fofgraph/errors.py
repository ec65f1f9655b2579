"""Everything that fofgraph raises. Each message is a sentence with the cause and the way out."""


class FofgraphError(Exception):
    """The root of every error that fofgraph raises."""


class UsageError(FofgraphError, ValueError):
    """Arguments that are out of range or contradict each other."""


class InputError(FofgraphError):
    """A file or table that is missing, malformed, ambiguous or past a limit."""


class UnknownUserError(FofgraphError, LookupError):
    """A name that fits no user, or more than one."""


class StoreError(FofgraphError):
    """A store that is empty, damaged, unreachable or unfinished, or that refuses a change."""


class SetupError(FofgraphError):
    """Something that has to be installed or downloaded first: Java, Neo4j's jars, an extra."""


class OutputError(FofgraphError):
    """A result that could not be written."""
