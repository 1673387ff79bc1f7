"""Sizes past which a table is refused at once."""

MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
MAX_LINE_BYTES = 1 << 20
