import os
from pathlib import Path
from typing import Annotated

from typer import Option

from antlion.cli import options
from antlion.cli.console import say, show_json, working
from antlion.cli.results import show_training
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
    max_features: Annotated[int | None, Option(min=1, metavar="K", help="Choose at most K features.")] = None,
    test: Annotated[list[Path] | None, Option(metavar="DATA", help="Test on this table. Repeatable.")] = None,
    test_share: Annotated[
        float | None, Option(metavar="F", help="The share of rows to hold out; 0 for none.", show_default="0.2")
    ] = None,
    split: Annotated[
        str | None,
        Option(
            metavar="HOW",
            help="stratified, ordered, group:COL or group:COL=VALUE.",
            show_default="stratified; ordered for N-BaIoT",
        ),
    ] = None,
    population: Annotated[
        int | None, Option(min=2, metavar="N", help="Agents in the swarm.", show_default="the method's")
    ] = None,
    iterations: Annotated[
        int | None, Option(min=0, metavar="N", help="Length of the search.", show_default="the method's")
    ] = None,
    candidates: Annotated[
        int | None, Option(min=1, metavar="N", help="For h3sc: how many settings tuning tries.", show_default="12")
    ] = None,
    seed: options.Seed = 0,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Threads.", show_default="every core")] = None,
    as_published: Annotated[
        bool, Option("--as-published", help="Use the paper's objective, columns and protocol, leaks included.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Select features, fit a detector, measure it on held-out rows, and save it."""
    if jobs:
        os.environ["POLARS_MAX_THREADS"] = str(jobs)  # polars reads this once, on import.
    with working():
        from antlion.methods import training
        from antlion.tables.opening import table_files

        check_output(output, (file for path in [*data, *(test or [])] for file in table_files(path)))
        detector = training.train(
            data,
            method,
            label=label,
            normal=normal or (),
            drop=drop or (),
            keep=keep or (),
            text=text or (),
            test=test or None,
            test_share=test_share,
            split=split,
            seed=seed,
            max_features=max_features,
            classifier=classifier,
            candidates=candidates,
            population=population,
            iterations=iterations,
            n_jobs=jobs or -1,
            as_published=as_published,
        )
        detector.save(output)
    (show_json if as_json else show_training)(detector.report)
    say(f"Saved {output} after {detector.report['seconds']:.1f} s.")
