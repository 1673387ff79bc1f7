"""The contract's own rules, tried with calls that the publisher would never make."""

import pytest

from antlion.ledger.chain.accounts import read_account
from antlion.ledger.chain.contract import Contract, Shared
from antlion.ledger.errors import ChainError
from antlion.ledger.formats import new_key
from antlion.ledger.merkle import Tree, leaf_hash
from antlion.ledger.notes import Checkpoint

TREE = Tree.of(leaf_hash(bytes([n])) for n in range(64))
FORK = Tree.of(leaf_hash(bytes([n + (n == 2)])) for n in range(64))
KEY = new_key()


@pytest.fixture
def anchor(network):
    folder, address = network.gateway("north")
    contract, account = Contract(network.url, network.address), read_account(folder / "account.key")

    def send(old, size, tree=TREE, key=KEY, proof=None, shared=()):
        head = Checkpoint.parse(key.checkpoint(size, tree.root(size)))
        proof = tree.consistency(old, size) if proof is None else proof
        contract.publish(account, key.public, head, proof, [Shared(position, b"", []) for position in shared])
        return contract.gateway(address)

    return send


def test_a_checkpoint_can_only_grow(anchor):
    anchor(0, 6)
    good = TREE.consistency(6, 13)
    for wrong, told in (
        ({"size": 6}, "nothing is new"),
        ({"size": 5, "proof": [], "shared": [0]}, "can only grow"),
        ({"size": 6, "tree": FORK, "shared": [0]}, "must extend"),
        ({"size": 13, "tree": FORK}, "must extend"),
        ({"size": 13, "tree": FORK, "proof": good}, "must extend"),
        ({"size": 13, "proof": []}, "must extend"),
        ({"size": 13, "proof": good[:-1]}, "must extend"),
        ({"size": 13, "proof": [*good, good[0]]}, "must extend"),
        ({"size": 13, "key": new_key()}, "keeps its key"),
    ):
        with pytest.raises(ChainError, match=told):
            anchor(6, **wrong)
    assert anchor(6, 13).root == TREE.root(13)


@pytest.mark.parametrize("network", ["anvil"], indirect=True)
def test_the_contract_takes_the_proofs_of_trees_of_every_shape(anchor):
    old = 0
    for size in (1, 2, 3, 4, 7, 8, 12, 13, 14, 16, 33, 40, 47, 64):
        if old > 2:
            with pytest.raises(ChainError, match="must extend"):
                anchor(old, size, FORK)
        old = anchor(old, size).size
        assert old == size


def test_an_entry_is_shared_at_most_once(anchor):
    anchor(0, 8, shared=[1, 3])
    for positions in ([3], [2], [5, 5], [6, 5], [8]):
        with pytest.raises(ChainError, match="shared once"):
            anchor(8, 8, shared=positions)
    assert anchor(8, 8, shared=[4]).shared == 5


def test_only_the_owner_admits_and_only_members_publish(cli, network):
    (north, member), (south, outsider) = network.gateway("north"), network.gateway("south", admitted=False)
    for command, account in (("admit", outsider), ("revoke", member)):
        run = cli("ledger", command, account, *network.where, "--key", north / "account.key")
        assert run.status == 2
        assert "only the owner" in run.err
    network.run("revoke", member, *network.where, "--key", network.owner)
    contract, head = Contract(network.url, network.address), Checkpoint.parse(KEY.checkpoint(1, TREE.root(1)))
    for key_file in (south / "account.key", north / "account.key", network.owner):
        with pytest.raises(ChainError, match="only members"):
            contract.publish(read_account(key_file), KEY.public, head, [], [])
    network.run("admit", member, *network.where, "--key", network.owner)
    assert [(one.account, one.name, one.admitted) for one in contract.gateways()] == [(member, b"north", True)]
