from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import antlion
from antlion.cli import options
from antlion.cli.console import working
from antlion.cli.experiments import conclude
from antlion.cluster import on_cluster


def compare(
    data: Annotated[list[Path], Argument(metavar="DATA...", help="Each file or folder is a table of its own.")],
    methods: Annotated[
        list[str],
        Option(metavar="A,B", help="Methods, or SEARCH+CLASSIFIER pairs such as gwo+knn or my:search+my:Model."),
    ],
    output: options.Folder,
    seeds: Annotated[int, Option(min=1, metavar="N", help="How many seeds, each with its own split.")] = 10,
    seed: Annotated[int, Option(min=0, metavar="N", help="The first of them.")] = 0,
    folds: Annotated[int | None, Option(min=2, metavar="K", help="Cross-validate for each seed.")] = None,
    evaluations: Annotated[int, Option(min=1, metavar="N", help="The budget of every search.")] = 1000,
    population: options.Population = None,
    max_features: Annotated[int | None, Option(min=1, metavar="K", help="Choose at most K features.")] = None,
    classifier: Annotated[
        str | None,
        Option(metavar="NAME", help="For a bare search, and a method's baselines.", show_default="knn; xgboost"),
    ] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="What is tested.", show_default="macro_f1")] = None,
    binary: Annotated[bool, Option("--binary", help="Only tell attack from normal.")] = False,
    leave_one_attack_out: Annotated[
        bool, Option("--leave-one-attack-out", help="Measure detection of each attack when it is never trained on.")
    ] = False,
    training_share: Annotated[
        list[float] | None, Option(metavar="F", help="For a learning curve: a share of the training rows. Repeatable.")
    ] = None,
    test_share: Annotated[float | None, Option(metavar="F", help="The share to hold out.", show_default="0.2")] = None,
    split: options.Split = None,
    label: options.Label = None,
    normal: options.Normal = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    text: options.Text = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Compare methods on the same splits and budget, beside all features, random search and a filter."""
    with working(), on_cluster(cluster):
        from antlion.experiments.summary import comparison_tables

        results = antlion.compare(
            data,
            ",".join(methods),
            output,
            seeds=seeds,
            first_seed=seed,
            folds=folds,
            evaluations=evaluations,
            population=population,
            max_features=max_features,
            classifier=classifier,
            metric=metric,
            binary=binary,
            leave_one_attack_out=leave_one_attack_out,
            training_shares=training_share or (),
            test_share=test_share,
            split=split,
            n_jobs=jobs or -1,
            **options.columns(label, normal, drop, keep, text),
        )
    conclude(results, comparison_tables(results, every_pair=False), output, as_json)
