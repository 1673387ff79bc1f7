"""What a page is made of, and how it is written. Every text is escaped, and the page runs no script."""

import io
import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from antlion import __version__
from antlion.errors import printable
from antlion.experiments.results import TextTable
from antlion.files import written_whole
from antlion.progress import advance

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # A class named $x$ is text.
    "axes.formatter.useoffset": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "antlion",
    "pdf.fonttype": 42,
}
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None, "Creator": "Antlion"}}


class Chart(NamedTuple):
    name: str
    caption: str
    draw: Callable[[Any], None]
    """On matplotlib axes."""
    height: float = 3.2


@dataclass
class Section:
    title: str
    notes: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)


@dataclass
class Page:
    title: str
    headlines: dict[str, str]
    sections: list[Section]
    template: str = "page.html"
    extras: dict[str, Any] = field(default_factory=dict)


def remove_figures(folder: Path) -> None:
    """Those of earlier results, which a paper would otherwise go on including. Other files stay."""
    for file in folder.glob("*.pdf"):
        if b"/Creator (Antlion)" in file.read_bytes():
            file.unlink()


def write_page(page: Page, output: Path, figures: Path | None = None) -> None:
    charts = [(section, chart) for section in page.sections for chart in section.charts]
    images, taken = {}, set[str]()
    for number, (section, chart) in enumerate(charts):
        advance("Drawing", number / len(charts))
        with _drawn(chart) as save:
            images[id(chart)] = b64encode(save("svg")).decode()
            if figures:
                name = re.sub(r"[^a-z0-9]+", "-", f"{section.title[:80]} {chart.name}".lower()).strip("-")
                taken.add(name := f"{name}-{number}" if name in taken else name)
                figures.mkdir(parents=True, exist_ok=True)
                with written_whole(figures / f"{name}.pdf") as stream:
                    stream.write(save("pdf"))
    templates = Environment(
        loader=PackageLoader("antlion.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=printable,
        trim_blocks=True,
    )
    text = templates.get_template(page.template).render(
        page=page, image=lambda chart: images[id(chart)], version=__version__, **page.extras
    )
    with written_whole(output) as stream:
        stream.write(text.encode())


@contextmanager
def _drawn(chart: Chart) -> Iterator[Callable[[str], bytes]]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    def save(kind: str) -> bytes:
        figure.savefig(stream := io.BytesIO(), format=kind, metadata=_METADATA[kind])
        figure.set_layout_engine("none")  # It is laid out now, which is most of the work.
        return stream.getvalue()

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((4.6, chart.height), layout="constrained")
        chart.draw(figure.add_subplot())
        yield save
