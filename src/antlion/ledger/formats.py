"""The format version. It is part of the key's name, so every checkpoint and proof carries it under a signature."""

import re
import secrets

from antlion.errors import UnsupportedError
from antlion.ledger.notes import PublicKey, SigningKey

FORMAT = 1


def new_key() -> SigningKey:
    # The name goes on the chain, so it is random rather than the host's.
    return SigningKey(f"antlion/v{FORMAT}/{secrets.token_hex(8)}".encode(), secrets.token_bytes(32))


def is_newer(key: PublicKey) -> bool:
    return bool((named := re.match(rb"antlion/v([0-9]{1,9})/", key.name)) and int(named[1]) > FORMAT)


def check_format(key: PublicKey) -> None:
    if is_newer(key):
        raise UnsupportedError(
            f"Ledger {key.name.decode()} has a format newer than this Antlion's {FORMAT}. Upgrade Antlion."
        )
