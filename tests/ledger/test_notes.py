"""The vectors are the example in c2sp.org/signed-note, and the test key of Go's sumdb/note."""

import pytest

from antlion.ledger.formats import new_key
from antlion.ledger.notes import Checkpoint, PublicKey, SigningKey

GO_TEXT = b"If you think cryptography is the answer to your problem,\nthen you don't know what your problem is.\n"
GO_SIGNATURE = "x08go/ZJkuBS9UG/SffcvIAQxVBtiFupLLr8pAcElZInNIuGUgYN1FFYC2pZSNXgKvqfqdngotpRZb6KE6RyyBwJnAM="
C2SP_SIGNATURE = "Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM="


def test_signing_gives_the_bytes_that_go_does():
    key = SigningKey.parse(b"PRIVATE+KEY+PeterNeumann+c74f20a3+AYEKFALVFGyNhPJEMzD1QIDr+Y7hfZx09iUvxdXHKDFz")
    assert key.public.text == b"PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW"
    assert key.sign(GO_TEXT) == GO_TEXT + f"\n— PeterNeumann {GO_SIGNATURE}\n".encode()


def test_the_example_of_the_specification():
    key = PublicKey.parse(b"example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k")
    note = f"This is an example message.\n\n— example.com/foo {C2SP_SIGNATURE}\n".encode()
    assert key.signed(note)
    assert not key.signed(note.replace(b"an example", b"another"))
    assert key.open(note) is None


def test_a_checkpoint_has_three_lines_and_may_be_cosigned():
    key, witness = new_key(), new_key()
    note = key.checkpoint(20852163, bytes(32))
    assert note.split(b"\n")[:4] == [key.public.name, b"20852163", b"A" * 43 + b"=", b""]
    text = note.partition(b"\n\n")[0] + b"\n"
    cosigned = note + witness.sign(text).partition(b"\n\n")[2]
    assert key.public.open(cosigned).size == 20852163
    assert witness.public.signed(cosigned)
    assert witness.public.open(cosigned) is None


def test_no_changed_byte_of_a_checkpoint_passes():
    key = new_key()
    note = key.checkpoint(5, bytes(range(32)))
    for at in range(len(note)):
        for bit in (1, 2, 32):
            assert key.public.open(note[:at] + bytes([note[at] ^ bit]) + note[at + 1 :]) is None


@pytest.mark.parametrize("size", [b"05", b"-5", b"", b"5 ", b"9" * 5000])
def test_a_size_has_one_spelling(size):
    with pytest.raises(ValueError, match="not a checkpoint"):
        Checkpoint.parse(new_key().checkpoint(5, bytes(32)).replace(b"\n5\n", b"\n%b\n" % size))


def test_a_key_must_match_its_id():
    with pytest.raises(ValueError, match="its id"):
        PublicKey.parse(b"example.com/bar+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k")
