"""Who may ask, and who may edit."""

import os
import re
import secrets
from dataclasses import dataclass, field
from hmac import compare_digest
from pathlib import Path
from typing import Literal

from fofgraph.base.files import atomic_file, locked
from fofgraph.errors import SetupError, UsageError

type Access = Literal["read", "write"]


@dataclass(frozen=True)
class Tokens:
    write: bytes = field(repr=False)
    read: bytes | None = field(repr=False)
    origin: str  # where the one that writes came from

    @classmethod
    def find(cls, file: Path) -> Tokens:
        """Those of the environment. Without FOFGRAPH_TOKEN, the one in `file`, which is made if need be."""
        write, read = os.environ.get("FOFGRAPH_TOKEN"), os.environ.get("FOFGRAPH_READ_TOKEN")
        origin = "FOFGRAPH_TOKEN" if write else str(file)
        tokens = cls(
            _checked(write or _kept_in(file), origin),
            _checked(read, "FOFGRAPH_READ_TOKEN") if read else None,
            origin,
        )
        if tokens.read == tokens.write:
            raise UsageError(
                f"FOFGRAPH_READ_TOKEN is the same as the token in {origin}, so it could edit; choose another.",
                code="same_tokens",
            )
        return tokens

    def access(self, authorization: str | None) -> Access | None:
        """What a request with this Authorization header may do."""
        scheme, _, token = (authorization or "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        given = token.strip().encode()
        if compare_digest(given, self.write):
            return "write"
        return "read" if self.read and compare_digest(given, self.read) else None


def _checked(token: str, origin: str) -> bytes:
    if not re.fullmatch("[!-~]+", token := token.strip()):
        raise UsageError(
            f"The token in {origin} cannot be sent in a header; use ASCII letters, digits and punctuation.",
            code="bad_token",
        )
    return token.encode()


def _kept_in(file: Path) -> str:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(file.with_suffix(".lock")):
            if not file.exists():
                with atomic_file(file, private=True) as draft:
                    draft.write(f"{secrets.token_hex(32)}\n".encode())
        if file.stat().st_mode & 0o077:
            raise SetupError(
                f"Other users can read {file}; delete it to get a new token, or make it private with chmod 600.",
                code="exposed_token",
                path=str(file),
            )
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise SetupError(
            f"Cannot keep a token in {file} ({error.strerror}); mend that, or set FOFGRAPH_TOKEN.",
            code="no_token_file",
            path=str(file),
        ) from error
