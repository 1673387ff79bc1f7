import os
from pathlib import Path
from typing import Annotated

from typer import Option

import antlion
from antlion.cli import options
from antlion.cli.console import say, show_json, working
from antlion.cli.results import show_training
from antlion.cluster import on_cluster
from antlion.files import check_output
from antlion.methods import DEFAULT_METHOD, METHODS


def train(
    data: options.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    method: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    classifier: Annotated[
        str | None, Option(metavar="NAME", help="For sca-ssa: xgboost or knn.", show_default="xgboost")
    ] = None,
    label: options.Label = None,
    normal: options.Normal = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    text: options.Text = None,
    max_features: Annotated[
        int | None, Option(min=1, metavar="K", help="Choose at most K features.", show_default="10 for auto")
    ] = None,
    fpr: Annotated[float | None, Option(metavar="F", help="For auto: the false-positive rate to aim at.")] = None,
    time_limit: Annotated[
        str | None, Option(metavar="TIME", help="For auto: return the best so far after such as 90s or 5m.")
    ] = None,
    test: Annotated[list[Path] | None, Option(metavar="DATA", help="Test on this table. Repeatable.")] = None,
    test_share: Annotated[
        float | None, Option(metavar="F", help="The share of rows to hold out; 0 for none.", show_default="0.2")
    ] = None,
    split: options.Split = None,
    population: options.Population = None,
    iterations: options.Iterations = None,
    candidates: Annotated[
        int | None, Option(min=1, metavar="N", help="For h3sc: how many settings tuning tries.", show_default="12")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write the model's page.")] = None,
    as_published: Annotated[
        bool, Option("--as-published", help="Use the paper's objective, columns and protocol, leaks included.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Select features, fit a detector, measure it on held-out rows, and save it."""
    if jobs:
        os.environ["POLARS_MAX_THREADS"] = str(jobs)  # polars reads this once, on import.
    with working(), on_cluster(cluster):
        from antlion.methods import training
        from antlion.tables.opening import table_files

        inputs = [file for path in [*data, *(test or [])] for file in table_files(path)]
        check_output(output, inputs)
        if report:
            check_output(report, [*inputs, output])
        detector = training.train(
            data,
            method,
            test=test or None,
            test_share=test_share,
            split=split,
            seed=seed,
            max_features=max_features,
            fpr=fpr,
            time_limit=options.duration(time_limit, "--time-limit") if time_limit else None,
            classifier=classifier,
            candidates=candidates,
            population=population,
            iterations=iterations,
            n_jobs=jobs or -1,
            as_published=as_published,
            **options.columns(label, normal, drop, keep, text),
        )
        detector.save(output)
        if report:
            antlion.report(output, report)
    (show_json if as_json else show_training)(detector.report)
    say(f"Saved {output} after {detector.report['seconds']:.1f} s.")
