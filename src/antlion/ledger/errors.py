"""The two ways in which a ledger fails that callers tell from bad input."""

from pathlib import Path

from antlion.errors import InputError


class TamperedError(InputError):
    """The ledger is not as its key left it. Damage and tampering look the same."""

    def __init__(self, folder: Path, problem: str = "") -> None:
        self.problem = problem
        cause = problem or f"`antlion ledger verify {folder}` says where"
        super().__init__(
            f"The ledger in {folder} was tampered with or is damaged: {cause}. "
            "Keep that folder as evidence, and record in a new one."
        )


class ChainError(InputError):
    """The node did not answer, or refused."""
