"""Ed25519 keys and signed checkpoints, as c2sp.org/signed-note and c2sp.org/tlog-checkpoint define them.

Every `parse` raises ValueError for text of another form.
"""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

BASE64_HASH = rb"[A-Za-z0-9+/]{43}="
NUMBER = rb"(?:0|[1-9][0-9]{0,18})"

_ED25519, _DASH, _PRIVATE = b"\1", "\N{EM DASH}".encode(), b"PRIVATE+KEY+"
_KEY = re.compile(rb"([!-*,-~]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})")
_CHECKPOINT = re.compile(
    rb"([^\0-\x1f]+)\n(%b)\n(%b)\n(?:[^\0-\x1f]+\n)*\n(?:%b [^\0- +]+ [A-Za-z0-9+/]+=*\n){1,100}"
    % (NUMBER, BASE64_HASH, _DASH)
)


@dataclass(frozen=True)
class Head:
    size: int
    root: bytes


@dataclass(frozen=True)
class Checkpoint(Head):
    """What a note says. It means nothing until a key opens it."""

    origin: bytes
    note: bytes

    @classmethod
    def parse(cls, note: bytes) -> Self:
        if not (parts := _CHECKPOINT.fullmatch(note)):
            raise ValueError("not a checkpoint")
        return cls(int(parts[2]), decoded(parts[3]), parts[1], note)


@dataclass(frozen=True)
class PublicKey:
    name: bytes
    """Also the origin of the ledger's checkpoints."""
    raw: bytes

    @classmethod
    def parse(cls, text: bytes) -> Self:
        key = cls(*_key_parts(text))
        if key.text != text.strip():
            raise ValueError("the key does not match its id")
        return key

    @cached_property
    def id(self) -> bytes:
        return sha256(self.name + b"\n" + _ED25519 + self.raw).digest()[:4]

    @property
    def text(self) -> bytes:
        return _key_text(self, self.raw)

    def checkpoint_text(self, size: int, root: bytes) -> bytes:
        return b"%b\n%d\n%b\n" % (self.name, size, b64encode(root))

    def signed(self, note: bytes) -> bool:
        """Whether this key signed the note. Other keys' signatures, such as a witness's, are passed over."""
        text, _, lines = note.rpartition(b"\n\n")
        start = b"%b %b " % (_DASH, self.name)
        try:
            named = [decoded(line[len(start) :]) for line in lines.split(b"\n") if line.startswith(start)]
            ours = [signature[4:] for signature in named if signature[:4] == self.id]
            for signature in ours:
                Ed25519PublicKey.from_public_bytes(self.raw).verify(signature, text + b"\n")
        except (InvalidSignature, ValueError):
            return False
        return bool(ours)

    def open(self, note: bytes) -> Checkpoint | None:
        """The checkpoint in `note`, if it is one of this ledger that this key signed."""
        try:
            checkpoint = Checkpoint.parse(note)
        except ValueError:
            return None
        return checkpoint if checkpoint.origin == self.name and self.signed(note) else None


class SigningKey:
    def __init__(self, name: bytes, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = PublicKey(name, self._key.public_key().public_bytes_raw())

    @classmethod
    def parse(cls, text: bytes) -> Self:
        key = cls(*_key_parts(text.removeprefix(_PRIVATE)))
        if key.text != text.strip():
            raise ValueError("the key does not match its id")
        return key

    @property
    def text(self) -> bytes:
        """The form that Go's sumdb/note reads."""
        return _PRIVATE + _key_text(self.public, self._key.private_bytes_raw())

    def sign(self, text: bytes) -> bytes:
        return b"%b\n%b %b %b\n" % (text, _DASH, self.public.name, b64encode(self.public.id + self._key.sign(text)))

    def checkpoint(self, size: int, root: bytes) -> bytes:
        return self.sign(self.public.checkpoint_text(size, root))


def decoded(text: bytes) -> bytes:
    """Base64, in its one right spelling, so that no changed letter goes unnoticed."""
    if b64encode(data := b64decode(text)) != text:
        raise ValueError("not base64")
    return data


def _key_text(key: PublicKey, material: bytes) -> bytes:
    return b"%b+%b+%b" % (key.name, key.id.hex().encode(), b64encode(_ED25519 + material))


def _key_parts(text: bytes) -> tuple[bytes, bytes]:
    if not (parts := _KEY.fullmatch(text.strip())):
        raise ValueError("not a key")
    return parts[1], decoded(parts[2])[1:]
