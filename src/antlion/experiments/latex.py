"""Tables for a paper. They need the booktabs package."""

from collections.abc import Iterable, Sequence

_ESCAPES = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as part of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "–": "--",
}


def escaped(text: str) -> str:
    return "".join(_ESCAPES.get(letter, letter if letter.isprintable() else " ") for letter in text)


def latex_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    columns = "l" * text_columns + "r" * (len(header) - text_columns)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        f"\\caption{{{escaped(caption)}}}",
    ]
    lines += [f"\\begin{{tabular}}{{{columns}}}", r"\toprule", line(header), r"\midrule", *map(line, rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", "", ""])
