"""The vectors are those published with Certificate Transparency's reference code (transparency-dev/merkle)."""

from hashlib import sha256

import pytest

from antlion.ledger.merkle import Frontier, Tree, includes, leaf_hash

LEAVES = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"]
ROOTS = [
    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
    "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
    "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
    "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
    "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
    "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
    "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
    "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
]
LEAF_1 = "96a296d224f285c67bee93c30f8a309157f0daa35dc5b87e410b78630a09cfc7"
LEAF_4 = "bc1a0643b12e4d2d7c77918f44e0f4f79a838b6cf9ec5b5c283e1f4d88599e6b"
LEAF_6 = "b08693ec2e721597130641e8211e7eedccb4c26413963eee6c1e2ed16ffb1a5f"
PAIR_2 = "5f083f0a1a33ca076a95279832580db3e0ef4584bdff1f54c8a360f50de3031e"
PAIR_4 = "0ebc5d3437fbe2db158b9f126a1d118e308181031d0a949f8dededebc558ef6a"
PAIR_6 = "ca854ea128ed050b41b35ffc1b87b8eb2bde461e9e3b5596ece6b9d5975a0ae0"
RIGHT_HALF = "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4"

HASHES = [leaf_hash(bytes.fromhex(leaf)) for leaf in LEAVES]
PUBLISHED = Tree.of(HASHES)


def test_published_roots():
    assert [PUBLISHED.root(size).hex() for size in range(9)] == ROOTS
    frontier = Frontier()
    for leaf, root in zip(HASHES, ROOTS[1:], strict=True):
        frontier.add(leaf)
        assert frontier.root().hex() == root


@pytest.mark.parametrize(
    ("index", "size", "path"),
    [
        (0, 1, []),
        (0, 8, [LEAF_1, PAIR_2, RIGHT_HALF]),
        (5, 8, [LEAF_4, PAIR_6, ROOTS[4]]),
        (2, 3, [ROOTS[2]]),
        (1, 5, [ROOTS[1], PAIR_2, LEAF_4]),
    ],
)
def test_published_inclusion_proofs(index, size, path):
    assert [node.hex() for node in PUBLISHED.inclusion(index, size)] == path
    assert includes(bytes.fromhex(ROOTS[size]), size, index, HASHES[index], list(map(bytes.fromhex, path)))


@pytest.mark.parametrize(
    ("old", "size", "path"),
    [
        (1, 1, []),
        (1, 8, [LEAF_1, PAIR_2, RIGHT_HALF]),
        (6, 8, [PAIR_4, PAIR_6, ROOTS[4]]),
        (2, 5, [PAIR_2, LEAF_4]),
        (6, 7, [PAIR_4, LEAF_6, ROOTS[4]]),
    ],
)
def test_published_consistency_proofs(old, size, path):
    assert [node.hex() for node in PUBLISHED.consistency(old, size)] == path


def split(leaves):
    return max(2**power for power in range(10) if 2**power < len(leaves))


def defined_root(leaves):
    if len(leaves) == 1:
        return leaves[0]
    return sha256(b"\1" + defined_root(leaves[: split(leaves)]) + defined_root(leaves[split(leaves) :])).digest()


def defined_consistency(old, leaves, whole=True):
    if old == len(leaves):
        return [] if whole else [defined_root(leaves)]
    left, right = leaves[: split(leaves)], leaves[split(leaves) :]
    if old <= len(left):
        return [*defined_consistency(old, left, whole), defined_root(right)]
    return [*defined_consistency(old - len(left), right, False), defined_root(left)]


def test_every_small_tree_follows_the_recursive_definitions():
    leaves = [leaf_hash(bytes([n])) for n in range(40)]
    tree = Tree.of(leaves)
    for size in range(1, 41):
        root = defined_root(leaves[:size])
        assert tree.root(size) == root
        for index in range(size):
            assert includes(root, size, index, leaves[index], tree.inclusion(index, size))
            assert tree.consistency(index + 1, size) == defined_consistency(index + 1, leaves[:size])


def test_a_proof_fits_only_its_own_leaf_and_place():
    root, path = PUBLISHED.root(7), PUBLISHED.inclusion(5, 7)
    assert [index for index in range(-1, 9) if includes(root, 7, index, HASHES[5], path)] == [5]
    assert [leaf for leaf in HASHES if includes(root, 7, 5, leaf, path)] == [HASHES[5]]
    for wrong in (path[:-1], [*path, root], path[::-1], []):
        assert not includes(root, 7, 5, HASHES[5], wrong)


def test_a_proof_in_a_huge_tree_reads_few_nodes():
    read = []
    tree = Tree(lambda position: read.append(position) or bytes(32 * 41))
    assert len(tree.inclusion(123_456_789, 2**40 - 1)) == 40
    assert len(read) <= 80
