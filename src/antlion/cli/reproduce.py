from typing import Annotated

from typer import Argument, Option

from antlion.cli import options
from antlion.cli.console import working
from antlion.cli.experiments import conclude
from antlion.cluster import on_cluster
from antlion.methods import PAPERS


def reproduce(
    method: Annotated[str, Argument(metavar="METHOD", help=f"One of: {', '.join(PAPERS)}.")],
    data: options.Data,
    output: options.Folder,
    seeds: Annotated[
        int | None, Option(min=1, metavar="N", help="Repeats.", show_default="5; for mleid, 1 of 10 folds")
    ] = None,
    iterations: options.Iterations = None,
    label: options.Label = None,
    normal: options.Normal = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    text: options.Text = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Run a paper's experiment with its baselines: published, ours as published, and ours by the sound protocol."""
    with working(), on_cluster(cluster):
        from antlion.experiments import reproduction

        columns = options.columns(label, normal, drop, keep, text)
        results = reproduction.reproduce(
            method, data, output, seeds=seeds, iterations=iterations, n_jobs=jobs or -1, **columns
        )
    conclude(results, reproduction.reproduction_tables(results), output, as_json)
