"""The contract in gateways.vy, reached through a node."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

from antlion.errors import InputError, require_extra
from antlion.ledger.errors import ChainError
from antlion.ledger.notes import Checkpoint, PublicKey

FORMAT = 1
_ANSWER_SECONDS, _BLOCK_SECONDS = 10, 60
_LONGEST_NAME = 64
# Nodes limit the blocks in one search for events.
_BLOCKS_A_SEARCH = 1000
# Gas is estimated in the latest block, where storing the block's number can be a write that changes nothing.
_SPARE_GAS = 50_000


class Gateway(NamedTuple):
    """The fields after `account` are the contract's. The gateway itself chose `key`."""

    account: str
    name: bytes
    admitted: bool
    key: bytes
    size: int
    root: bytes
    shared: int
    block: int


class Shared(NamedTuple):
    position: int
    leaf: bytes
    path: list[bytes]


class Publication(NamedTuple):
    size: int
    root: bytes
    note: bytes
    shared: list[Shared]


class Node:
    def __init__(self, url: str) -> None:
        require_chain()
        from web3 import HTTPProvider, Web3
        from web3.middleware import ExtraDataToPOAMiddleware

        if not re.fullmatch(r"https?://[^\s/]+(/\S*)?", url):
            raise InputError("A node's address is a URL such as http://127.0.0.1:8545.")
        # The rest of a URL may hold a password.
        self.name = url.split("/")[2].rpartition("@")[2].partition("?")[0]
        self.web3 = Web3(HTTPProvider(url, {"timeout": _ANSWER_SECONDS}, exception_retry_configuration=None))
        # Otherwise a contract could have web3 fetch any URL.
        self.web3.provider.global_ccip_read_enabled = False
        # QBFT keeps its validators' seals in a field that web3 otherwise finds too long.
        self.web3.middleware_onion.inject(ExtraDataToPOAMiddleware, layer=0)

    @contextmanager
    def asking(self) -> Iterator[Any]:
        from requests import RequestException
        from web3.exceptions import ContractLogicError, TimeExhausted

        try:
            yield self.web3.eth
        except RequestException as error:
            cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
            raise ChainError(f"The node at {self.name} does not answer ({cause}). Check that it runs.") from None
        except ContractLogicError as error:
            raise ChainError(f"The contract refused: {str(error.message)[:200].rpartition(': ')[2]}.") from None
        except TimeExhausted:
            raise ChainError(f"The chain at {self.name} has not yet taken the transaction. Try again later.") from None
        except Exception as error:  # A node may answer anything, and web3's errors have no one base.
            cause = str(getattr(error, "message", None) or error)[:200]
            raise ChainError(f"The node at {self.name} refused, or made no sense: {cause}.") from None

    def send(self, call: Any, account: Any) -> Any:
        """Sign a transaction here, and wait for its receipt."""
        with self.asking() as eth:
            # Counting only mined transactions makes a second try take the place of the first, rather than follow it.
            nonce = eth.get_transaction_count(account.address, "latest")
            price = eth.gas_price
            funded = not price or eth.get_balance(account.address)
        if not funded:
            raise ChainError(
                f"Gas is not free on this chain, and account {account.address} has no funds. Send it some."
            )
        with self.asking() as eth:
            transaction = call.build_transaction({"from": account.address, "nonce": nonce, "gasPrice": price})
            transaction["gas"] += _SPARE_GAS
            sent = eth.send_raw_transaction(account.sign_transaction(transaction).raw_transaction)
            receipt = eth.wait_for_transaction_receipt(sent, _BLOCK_SECONDS, poll_latency=0.25)
        if not receipt["status"]:
            raise ChainError(f"The contract refused transaction {sent.to_0x_hex()}. Try again, to learn why.")
        return receipt


class Contract:
    def __init__(self, url: str, address: str) -> None:
        self._node, self.address = Node(url), checked_address(address)
        with self._node.asking() as eth:
            self._contract = eth.contract(self.address, abi=_compiled("abi"))
            self._functions = self._contract.functions
            found = eth.get_code(self.address) and self._functions.FORMAT().call()
        if found != FORMAT:
            raise ChainError(
                f"The chain at {self._node.name} has no contract of this Antlion at {self.address}. "
                "Give the address that `antlion ledger deploy` printed."
            )

    @classmethod
    def deploy(cls, url: str, owner: Any) -> Self:
        node = Node(url)
        factory = node.web3.eth.contract(abi=_compiled("abi"), bytecode=_compiled("bytecode"))
        return cls(url, node.send(factory.constructor(), owner)["contractAddress"])

    def admit(self, owner: Any, account: str, name: str = "") -> None:
        label = name.encode(errors="replace")
        if len(label) > _LONGEST_NAME:
            raise InputError(f"A gateway's name has at most {_LONGEST_NAME} bytes.")
        self._node.send(self._functions.admit(checked_address(account), label), owner)

    def revoke(self, owner: Any, account: str) -> None:
        self._node.send(self._functions.revoke(checked_address(account)), owner)

    def publish(
        self, account: Any, key: PublicKey, head: Checkpoint, consistency: list[bytes], shared: Sequence[Shared]
    ) -> None:
        self._node.send(
            self._functions.publish(key.text, head.size, head.root, head.note, consistency, shared), account
        )

    def owner(self) -> str:
        with self._node.asking():
            return self._functions.owner().call()

    def most_shared(self) -> int:
        """How many summaries fit in one publication."""
        with self._node.asking():
            return self._functions.MOST_SHARED().call()

    def gateway(self, account: str) -> Gateway:
        account = checked_address(account)
        with self._node.asking():
            return Gateway(account, *self._functions.gateways(account).call())

    def gateways(self) -> list[Gateway]:
        """All that were ever admitted."""
        with self._node.asking():
            accounts = [self._functions.accounts(at).call() for at in range(self._functions.count().call())]
        return list(map(self.gateway, accounts))

    def publications(self, gateway: Gateway) -> Iterator[Publication]:
        """The newest first."""
        block = gateway.block
        while block:
            with self._node.asking():
                events = self._contract.events.Publication.get_logs(
                    {"gateway": gateway.account}, from_block=max(block - _BLOCKS_A_SEARCH + 1, 0), to_block=block
                )
            if not events or events[0]["args"]["previous"] >= block:
                raise ChainError(f"The node at {self._node.name} has lost the events of block {block}. Ask another.")
            for fields in (event["args"] for event in reversed(events)):
                shared = [Shared(**one) for one in fields["shared"]]
                yield Publication(fields["size"], fields["root"], fields["note"], shared)
            block = events[0]["args"]["previous"]


def require_chain() -> None:
    require_extra("chain", "Sharing a ledger", "web3", "vyper")


def checked_address(text: str) -> str:
    from eth_utils import to_checksum_address

    # The text is not repeated, in case it is a key.
    if not re.fullmatch("0x[0-9a-fA-F]{40}", text):
        raise InputError("The address of an account or a contract is 0x and 40 hexadecimal digits.")
    address = to_checksum_address(text)
    if text[2:] not in (address[2:], text[2:].lower(), text[2:].upper()):
        raise InputError(f"The address {text} fails its checksum. Copy it again.")
    return address


@cache
def _compiled(part: Any) -> Any:
    from vyper import compile_code

    return compile_code((files(__package__) / "gateways.vy").read_text("utf-8"), output_formats=[part])[part]
