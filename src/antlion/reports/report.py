"""The page for whatever a path holds."""

import json
from os import PathLike
from pathlib import Path

from antlion.errors import InputError
from antlion.experiments.results import RESULTS
from antlion.files import check_output
from antlion.methods.model_file import is_detector, is_model, load
from antlion.reports.page import Page, write_page


def report(path: str | PathLike[str], output: str | PathLike[str], figures: str | PathLike[str] | None = None) -> None:
    """Write the page for a model, the folder of `compare` or `reproduce`, or an EVE file.

    With `figures`, each chart is also saved in that folder, as PDF.
    """
    path = Path(path) / RESULTS if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise InputError(f"{path} does not exist. Give a model, the folder of a finished comparison, or an EVE file.")
    check_output(Path(output), [path])
    try:
        write_page(_page(path), Path(output), Path(figures) if figures else None)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}: {str(error)[:120]}). Make it again.") from error


def _page(path: Path) -> Page:
    if is_model(path):
        from antlion.reports.models import detector_page, sensor_page

        return (detector_page if is_detector(model := load(path)) else sensor_page)(path.name, model.report)
    if path.name == RESULTS:
        from antlion.reports.experiments import comparison_page, reproduction_page

        results = json.loads(path.read_bytes())
        return {"comparison": comparison_page, "reproduction": reproduction_page}[results["kind"]](results)
    from antlion.reports.incidents import incidents_page

    return incidents_page(path)
