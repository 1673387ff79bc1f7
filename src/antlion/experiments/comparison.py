"""Several contenders, on the same splits and with the same budget."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from antlion.errors import InputError, choose, require_count
from antlion.experiments.contenders import with_baselines
from antlion.experiments.results import TITLES, run_row, write_results
from antlion.experiments.runs import Run, carry_out, repeats
from antlion.experiments.summary import comparison_tables, summarise
from antlion.methods.fitting import Protocol
from antlion.methods.inspection import describe
from antlion.methods.task import Options
from antlion.methods.training import training_table
from antlion.progress import note
from antlion.tables.audit import Dataset
from antlion.tables.partition import group_column


def compare(
    tables: Any,
    methods: Sequence[str] | str,
    output: str | PathLike[str],
    *,
    seeds: int = 10,
    first_seed: int = 0,
    folds: int | None = None,
    evaluations: int = 1000,
    population: int | None = None,
    max_features: int | None = None,
    classifier: str | None = None,
    metric: str | None = None,
    binary: bool = False,
    leave_one_attack_out: bool = False,
    training_shares: Sequence[float] = (),
    test_share: float | None = None,
    split: str | None = None,
    n_jobs: int | None = -1,
    **columns: Any,
) -> dict[str, Any]:
    """What `antlion compare` does, but for the page. Returns what it saves as results.json in `output`.

    `tables` is a path or a frame, a list of them, or a dict of them by name. `columns` are `label`, `normal`,
    `drop`, `keep` and `text`, as for `train`.
    """
    require_count("--seeds", seeds)
    require_count("The seed", first_seed, least=0)
    _check_splitting(folds, test_share, split, training_shares)
    metric = metric or ("g_mean" if leave_one_attack_out else "macro_f1")
    choose("metric", metric, {name: name for name in TITLES if name != "fpr"})
    names = [name.strip() for name in (methods.split(",") if isinstance(methods, str) else methods) if name.strip()]
    contenders = with_baselines(names, classifier)
    options = Options(max_features=max_features, population=population, evaluations=evaluations, n_jobs=n_jobs)
    datasets = {
        name: training_table(data, group=group_column(split), **columns) for name, data in _named(tables).items()
    }
    if not binary and not leave_one_attack_out and (one := next((c for c in contenders if c.method.one_class), None)):
        binary = True
        note(f"{one.name} only tells attack from normal, so that is what all are asked.")

    protocol = Protocol(split, (test_share or 0.2,) * 2, binary=binary or leave_one_attack_out)
    cases = [
        (case, table, own)
        for table, dataset in datasets.items()
        for case, own in _cases(table, dataset, protocol, leave_one_attack_out, training_shares)
    ]
    runs = [
        Run(case, table, contender, part, options, seed)
        for case, table, own in cases
        for part, seed in repeats(own, range(first_seed, first_seed + seeds), folds)
        for contender in contenders
    ]
    found = carry_out(runs, datasets, Path(output))
    results = {
        "kind": "comparison",
        "metric": metric,
        "settings": {"seeds": seeds, "folds": folds, "evaluations": evaluations, "binary": protocol.binary},
        "cases": {
            case: {"table": table, "unseen": own.unseen, "share": own.training_share} for case, table, own in cases
        },
        "audits": {name: describe(dataset) for name, dataset in datasets.items()},
        **summarise(found, metric, {case: (table, own.unseen) for case, table, own in cases}),
        "runs": found,
    }
    tests = [
        {"case": test["case"], "friedman_p": test["friedman"]["p"], **pair}
        for test in results["tests"]
        for pair in test["pairs"]
    ]
    sheets = {"runs": list(map(run_row, found)), "summary": results["summary"], "tests": tests}
    write_results(Path(output), results, sheets, comparison_tables(results))
    return results


def _check_splitting(folds: int | None, test_share: float | None, split: str | None, shares: Sequence[float]) -> None:
    if folds is not None:
        require_count("--folds", folds, least=2)
        if test_share is not None or group_column(split):
            raise InputError("--folds chooses the test rows itself. Leave out --test-share and --split group.")
    if test_share is not None and not 0 < test_share < 1:
        raise InputError(f"--test-share must be above 0 and below 1, not {test_share}.")
    if not all(0 < share <= 1 for share in shares):
        raise InputError("Each --training-share must be above 0 and at most 1.")


def _named(tables: Any) -> Mapping[str, Any]:
    if isinstance(tables, Mapping):
        return tables
    given = list(tables) if isinstance(tables, list | tuple) else [tables]
    paths = [Path(one) if isinstance(one, str | PathLike) else Path(f"table {n}") for n, one in enumerate(given, 1)]
    stems = [path.absolute().name.removesuffix(".gz").rsplit(".", 1)[0] for path in paths]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A table is named twice, and would count twice in the tests. Name each once.")
    return dict(zip(stems if len(set(stems)) == len(stems) else map(str, paths), given, strict=True))


def _cases(
    table: str, dataset: Dataset, protocol: Protocol, leave_out: bool, shares: Sequence[float]
) -> Iterator[tuple[str, Protocol]]:
    attacks = [name for name in dataset.labels.classes if name not in dataset.normal]
    if leave_out and len(attacks) < 2:
        raise InputError(f"{dataset.name} has one kind of attack, so none can be left out. Name a finer --label.")
    for unseen in attacks if leave_out else [None]:
        for share in sorted(set(shares)) or [1.0]:
            title = (
                table + (f", unseen: {unseen}" if leave_out else "") + f", {100 * share:g}% of training" * (share < 1)
            )
            yield title, replace(protocol, unseen=unseen, training_share=share)
