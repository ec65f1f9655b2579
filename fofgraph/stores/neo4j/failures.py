"""The driver's errors as ours, and which of them are worth another try."""

import re
import ssl
from collections.abc import Iterator

lazy from neo4j.exceptions import DriverError, IncompleteCommit, Neo4jError

from fofgraph.errors import Command, Message, Option, StoreError

OLDEST_SERVER = (5, 23)  # the first with `CALL (x) { }`
OWN_SERVER = "this home's own server"

_OUT_OF_BOUNDS = re.compile("OutOfMemory|MemoryLimit|TransactionTimedOut")


class TooLargeError(StoreError):
    """The server rolled a transaction back for the memory or the time that it took."""

    code = "transaction_too_large"


def is_passing(error: Neo4jError) -> bool:
    """Such as a deadlock or a new leader. Neo4j calls a lack of memory transient too, but it would recur."""
    return error.is_retryable() and not _OUT_OF_BOUNDS.search(error.code) and not _needs_restart(error)


def is_timeout(error: BaseException) -> bool:
    return any(re.search("time(d )?out", repr(cause), re.IGNORECASE) for cause in _causes(error))


def unreachable(address: str) -> StoreError:
    way_out = "try again" if address == OWN_SERVER else "check that it is running and that NEO4J_URI is right"
    return StoreError(
        t"Cannot reach Neo4j at {address}; {way_out}, or pass {Option('offline', True)} to answer from the cache.",
        code="unreachable",
        address=address,
    )


def connection_error(error: DriverError, address: str) -> StoreError:
    if isinstance(error, IncompleteCommit):
        return StoreError(
            f"Cannot reach Neo4j at {address} any more, so the last write may or may not have been committed; "
            "do it again, which is safe either way.",
            code="unreachable",
            address=address,
        )
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return StoreError(
                f"The certificate of Neo4j at {address} is not trusted ({cause.verify_message.rstrip('.')}); "
                "name its authority's file in SSL_CERT_FILE, or write +ssc for +s in NEO4J_URI to accept any.",
                code="bad_certificate",
                address=address,
            )
        if isinstance(cause, ssl.SSLError):
            return StoreError(
                f"Neo4j at {address} answered, but TLS failed ({cause.reason}); "
                "if the server has no TLS, take the +s or +ssc out of NEO4J_URI.",
                code="tls_failed",
                address=address,
            )
    return unreachable(address)


def server_error(error: Neo4jError, address: str, database: str | None) -> StoreError:
    cause = error.message.partition("\n")[0].rstrip(". ")
    what: Message
    if _OUT_OF_BOUNDS.search(error.code):
        return TooLargeError(
            f"Neo4j at {address} undid a transaction that passed its limits ({cause}); "
            "raise that limit, or change less at once.",
            address=address,
            status=error.code,
        )
    if error.code.endswith(("Unauthorized", "AuthenticationRateLimit")):
        code, what = "login_refused", "refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD"
    elif error.code.endswith("DatabaseNotFound"):
        code, what = "no_database", f"has no database {database}; check NEO4J_DATABASE"
    elif re.search("Forbidden|ReadOnly|AccessMode", error.code):
        code, what = "read_only", f"does not allow that ({cause}); log in where you may write"
    elif _needs_restart(error):
        restart = (
            t"run {Command('db stop', 'fofgraph.stop_server')}" if address == OWN_SERVER else "restart it"
        )
        code, what = "needs_restart", t"has stopped working, as after a full disk; mend that and {restart}"
    else:
        code, what = "neo4j_failed", f"failed ({cause}); mend that and try again"
    return StoreError(t"Neo4j at {address} {what}.", code=code, address=address, status=error.code)


def check_version(agent: str, address: str) -> None:
    version = re.search(r"/(\d+)\.(\d+)", agent)
    if version and tuple(map(int, version.groups())) < OLDEST_SERVER:
        oldest = ".".join(map(str, OLDEST_SERVER))
        raise StoreError(
            f"The server at {address} is {agent}, which is too old; upgrade it to {oldest} or later.",
            code="old_server",
            address=address,
            agent=agent,
        )


def _needs_restart(error: Neo4jError) -> bool:
    return "needs to be restarted" in error.message


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error is not None:
        yield error
        for cause in error.exceptions if isinstance(error, ExceptionGroup) else [error.__cause__]:
            yield from _causes(cause)
