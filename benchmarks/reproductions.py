"""Every paper's experiment, as the tables of docs/reproductions.md. Name methods to run only those.

The runs are kept in build/reproductions, so a second call only prints.
"""

import sys

from common import HERE, print_header, print_row, table

import antlion
from antlion.experiments.reproduction import reproduction_tables

# method: its table, seeds, the cases in which baselines are shown, and the figures
RUNS = {
    "ssa-alo": ("N-BaIoT", 2, ["mean"], ["G-mean", "FPR"]),
    "bilevel": ("CIC-IDS2017", 2, ["90% trained"], ["level 1 accuracy", "level 2 accuracy"]),
    "sca-ssa": ("IoTID20", 6, ["all classes"], ["accuracy", "features", "seconds"]),
    "mleid": ("UNSW-NB15", 1, ["DNS", "HTTP"], ["accuracy", "FPR"]),
    "h3sc": ("BoT-IoT", 3, ["all classes"], ["F1", "the paper's accuracy"]),
}


def main(methods):
    for method in methods:
        name, seeds, with_baselines, figures = RUNS[method]
        results = antlion.reproduce(method, table(name), HERE.parent / "build/reproductions" / method, seeds=seeds)
        *cases, verdicts = reproduction_tables(results)
        print(f"\n## {method}, on {name}\n\n" + "\n".join(f"- {note}" for note in results["notes"]))
        print_header("case", *cases[0].header)
        for case in cases:
            for contender, figure, *values in case.rows:
                own = contender in results["own"]
                if figure in figures and (
                    own or (case.case in with_baselines and (figure == figures[0] or "level" in figure))
                ):
                    print_row(case.case, contender, figure, *values)
        print(f"\n{verdicts.caption.partition(': ')[2]}")
        print_header(*verdicts.header)
        for row in verdicts.rows:
            print_row(*row)


if __name__ == "__main__":
    main(sys.argv[1:] or RUNS)
