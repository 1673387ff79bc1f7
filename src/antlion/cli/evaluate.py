from antlion.cli import options
from antlion.cli.console import show_json, working
from antlion.cli.results import show_metrics


def evaluate(
    model: options.ModelPath,
    data: options.Data,
    label: options.Label = None,
    normal: options.Normal = None,
    as_json: options.Json = False,
) -> None:
    """Measure a saved model on labelled rows."""
    with working():
        from antlion.methods import evaluation
        from antlion.methods.model_file import load_detector

        detector = load_detector(model)
        metrics = evaluation.evaluate(detector, data, label=label, normal=normal or ())
    if as_json:
        # The metrics stand at the top, and also where `train --json` has them.
        show_json({**metrics, "method": detector.method, "features": detector.features, "metrics": metrics})
    else:
        show_metrics(metrics)
