#pragma version ~=0.4.3
#pragma evm-version london
"""
@title The gateways that share incidents
@notice The owner admits and revokes gateways. Each anchors checkpoints of its own ledger, and shares summaries.
@dev The EVM has no Ed25519, so readers check signatures, and each summary's path along with them.
"""

FORMAT: public(constant(uint256)) = 1
MOST_SHARED: public(constant(uint256)) = 32
DEPTH: constant(uint256) = 64

struct Gateway:
    name: Bytes[64]
    admitted: bool
    key: Bytes[128]  # Its ledger's public key, fixed by the first publication.
    size: uint256
    root: bytes32
    shared: uint256  # No entry before this one can be shared any more.
    block: uint256  # Of its last publication.

struct Shared:
    position: uint256
    leaf: Bytes[256]
    path: DynArray[bytes32, DEPTH]

event Admission:
    gateway: indexed(address)
    admitted: bool

event Publication:
    gateway: indexed(address)
    previous: uint256  # The block of the one before, so that readers can skip quiet stretches.
    size: uint256
    root: bytes32
    note: Bytes[512]
    shared: DynArray[Shared, MOST_SHARED]

owner: public(address)
gateways: public(HashMap[address, Gateway])
count: public(uint256)
accounts: public(HashMap[uint256, address])
listed: HashMap[address, bool]


@deploy
def __init__():
    self.owner = msg.sender


@external
def admit(account: address, name: Bytes[64]):
    assert msg.sender == self.owner, "only the owner admits gateways"
    if not self.listed[account]:
        self.listed[account] = True
        self.accounts[self.count] = account
        self.count += 1
    if len(name) > 0:
        self.gateways[account].name = name
    self.gateways[account].admitted = True
    log Admission(gateway=account, admitted=True)


@external
def revoke(account: address):
    assert msg.sender == self.owner, "only the owner revokes gateways"
    assert self.gateways[account].admitted, "that account is not a member"
    self.gateways[account].admitted = False
    log Admission(gateway=account, admitted=False)


@external
def publish(
    key: Bytes[128],
    size: uint256,
    root: bytes32,
    note: Bytes[512],
    consistency: DynArray[bytes32, DEPTH],
    shared: DynArray[Shared, MOST_SHARED],
):
    old: Gateway = self.gateways[msg.sender]
    assert old.admitted, "only members publish"
    assert size > old.size or len(shared) > 0, "nothing is new"
    assert size >= old.size and size < 2**63, "a checkpoint can only grow"
    if old.size == 0:
        self.gateways[msg.sender].key = key
    else:
        assert key == old.key, "a gateway keeps its key"
        assert self._extends(old.size, old.root, size, root, consistency), "a checkpoint must extend the last"

    unshared: uint256 = old.shared
    for one: Shared in shared:
        assert one.position >= unshared and one.position < size, "entries are shared once, in order"
        unshared = one.position + 1

    self.gateways[msg.sender].size = size
    self.gateways[msg.sender].root = root
    self.gateways[msg.sender].shared = unshared
    self.gateways[msg.sender].block = block.number
    log Publication(gateway=msg.sender, previous=old.block, size=size, root=root, note=note, shared=shared)


@internal
@view
def _extends(old_size: uint256, old_root: bytes32, size: uint256, root: bytes32, proof: DynArray[bytes32, DEPTH]) -> bool:
    """
    @dev An RFC 6962 consistency proof: one climb from the old tree's last peak has to give both roots.
    """
    if size == old_size:
        return root == old_root

    # The positions, at the level reached, of each tree's last node.
    node: uint256 = old_size - 1
    last: uint256 = size - 1
    for _: uint256 in range(DEPTH):
        if node & 1 == 0:
            break
        node >>= 1
        last >>= 1

    # A proof leaves out a peak that is the whole old tree.
    used: uint256 = min(node, 1)
    if len(proof) <= used:
        return False
    before: bytes32 = old_root if node == 0 else proof[0]
    after: bytes32 = before
    for _: uint256 in range(DEPTH):
        if last == 0:
            break
        if node & 1 == 1 or node < last:
            if used == len(proof):
                return False
            if node & 1 == 1:
                before = self._parent(proof[used], before)
                after = self._parent(proof[used], after)
            else:
                after = self._parent(after, proof[used])
            used += 1
        node >>= 1
        last >>= 1
    return used == len(proof) and before == old_root and after == root


@internal
@view
def _parent(left: bytes32, right: bytes32) -> bytes32:
    return sha256(concat(x"01", left, right))
