"""Every check of a ledger that the evidence at hand allows, and a list of those that it does not."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from antlion.errors import InputError
from antlion.ledger.audit import replay
from antlion.ledger.chain.anchors import Anchors, fetch_anchors
from antlion.ledger.chain.membership import own_membership, read_membership
from antlion.ledger.errors import TamperedError
from antlion.ledger.folder import MEMBERSHIP, PUBLIC_KEY, is_ledger, public_key, read_public_key, require_ledger
from antlion.ledger.formats import is_newer
from antlion.ledger.locating import Evidence, among, first_difference, locate
from antlion.ledger.merkle import Frontier, Tree
from antlion.ledger.notes import Checkpoint, Head, PublicKey
from antlion.ledger.small_files import read_small
from antlion.ledger.store import Store, reading

CHECKS = "entries", "key", "checkpoint", "chain"


@dataclass
class Report:
    entries: int = 0
    witnessed: int = 0
    """How many entries, from the first, agree with a checkpoint from outside the folder."""
    problems: list[str] = field(default_factory=list)
    checked: dict[str, str] = field(default_factory=dict)
    """Those of CHECKS that were made, each with what it covered."""
    unchecked: dict[str, str] = field(default_factory=dict)
    """The others, each with the reason."""

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except TamperedError as error:
            self.problems.append(error.problem)


def verify(
    folder: Path, key_file: Path | None = None, checkpoint_files: Sequence[Path] = (), chain_file: Path | None = None
) -> Report:
    """The files are copies kept away from the gateway. Without them, only what is in the folder can be believed."""
    report = Report()
    if not is_ledger(folder) and folder.is_dir() and (key_file or checkpoint_files or chain_file):
        report.problems.append("the folder holds no ledger, though the copies kept elsewhere show that there was one")
        report.unchecked = dict.fromkeys(CHECKS, "the ledger is gone")
        return report
    require_ledger(folder)
    what = "a checkpoint. Give a file that `antlion ledger checkpoint` wrote"
    kept = {path: read_small(path, Checkpoint.parse, what) for path in checkpoint_files}
    key = _key(report, folder, key_file)
    # The chain is read first: a gateway that is still recording could otherwise anchor more than was seen here.
    anchors = _anchors(report, folder, chain_file)
    if not kept:
        report.unchecked["checkpoint"] = "none was given; keep one elsewhere, and give it with --checkpoint"
    if key and is_newer(key) and _is_disowned(key, kept, anchors):
        report.problems.append(f"{PUBLIC_KEY} claims a newer format, and is not the key of the copies kept elsewhere")
    elif key:
        with report.noting_problems(), reading(folder, key) as store:
            tree = _check_entries(report, store)
            _check_kept(report, tree, key, kept)
            if anchors:
                _check_anchors(report, tree, key, anchors, chain_file)
    reasons = dict.fromkeys(CHECKS, "the ledger cannot be read") | report.unchecked
    report.unchecked = {name: reason for name, reason in reasons.items() if name not in report.checked}
    return report


def _is_disowned(key: PublicKey, kept: dict[Path, Checkpoint], anchors: Anchors | None) -> bool:
    return any(not key.open(one.note) for one in kept.values()) or bool(anchors and anchors.key != key.text)


def _key(report: Report, folder: Path, key_file: Path | None) -> PublicKey | None:
    pinned = own = None
    if key_file:
        pinned = read_public_key(key_file)
        report.checked["key"] = f"against {key_file}"
    else:
        report.unchecked["key"] = f"the folder's own {PUBLIC_KEY} was believed; give a copy kept elsewhere with --key"
    with report.noting_problems():
        own = public_key(folder)
    if pinned and own and pinned != own:
        report.problems.append(f"{PUBLIC_KEY} is not the key in {key_file}: it was replaced, or this is another ledger")
    return pinned or own


def _anchors(report: Report, folder: Path, chain_file: Path | None) -> Anchors | None:
    """A chain that was asked for by name has to answer. The folder's own may be away."""
    try:
        return fetch_anchors(read_membership(chain_file) if chain_file else own_membership(folder))
    except InputError as error:
        if chain_file:
            raise
        report.unchecked["chain"] = str(error).removesuffix(".")
        return None


def _check_entries(report: Report, store: Store) -> Tree:
    """Returns the tree of the entries as they are, which is the stored one only if all is well."""
    for check in (store.check_additions, store.check_pages):
        with report.noting_problems():
            check()
    if _is_intact(store):
        tree, report.entries = store.tree, store.head().size
    else:
        found = Evidence(store)
        tree, report.entries = found.tree, len(found.leaves)
        report.problems += locate(store, found)
    report.checked["entries"] = "content and order, against every checkpoint in the ledger"
    return tree


def _is_intact(store: Store) -> bool:
    try:
        replay(store, Frontier())
    except TamperedError:
        return False
    return all(store.key.open(note) for _, note in store.notes())


def _check_kept(report: Report, tree: Tree, key: PublicKey, kept: dict[Path, Checkpoint]) -> None:
    if not kept:
        return
    report.checked["checkpoint"] = ", ".join(f"{path} ({one.size:,} entries)" for path, one in kept.items())
    ours = {path: checkpoint for path, checkpoint in kept.items() if key.open(checkpoint.note)}
    report.problems += [
        f"this ledger's key did not sign {path}: the ledger was replaced, or that file is altered or of another ledger"
        for path in kept
        if path not in ours
    ]
    _compare(report, tree, list(ours.values()), "a checkpoint kept elsewhere")


def _check_anchors(report: Report, tree: Tree, key: PublicKey, anchors: Anchors, chain_file: Path | None) -> None:
    latest, named_by = anchors.latest, chain_file or f"the folder's own {MEMBERSHIP}"
    if chain_file:
        report.checked.setdefault("key", "against the one on the chain")
    report.checked["chain"] = f"{anchors.source} ({latest.size:,} entries), as named in {named_by}"
    if anchors.key != key.text:
        report.problems.append("the chain has another key for this gateway: the ledger was replaced")
        return
    # Each anchor extends the last, so the earlier ones matter only in saying where.
    differs = first_difference(tree, report.entries, [latest])
    _compare(report, tree, anchors.history() if differs else [latest], "the chain")


def _compare(report: Report, tree: Tree, checkpoints: Sequence[Head], source: str) -> None:
    within = [checkpoint for checkpoint in checkpoints if checkpoint.size <= report.entries]
    longest = max((checkpoint.size for checkpoint in checkpoints), default=0)
    if span := first_difference(tree, report.entries, within):
        report.problems.append(f"{among(span)}: rewritten, since {source} has another root")
    else:
        report.witnessed = max([report.witnessed, *(checkpoint.size for checkpoint in within)])
    if longest > report.entries:
        report.problems.append(f"cut short: {source} has {longest:,} entries, and the ledger {report.entries:,}")
