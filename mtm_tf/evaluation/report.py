"""An experiment's report: one HTML file that needs nothing else."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from mtm_tf.evaluation.tables import Table
from mtm_tf.files import atomic


@dataclass(frozen=True)
class Plot:
    name: str  # of its PNG file
    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, Sequence[tuple[float, float]]]

    def png(self) -> bytes:
        figure = Figure(figsize=(6.4, 3.8), layout="constrained")
        axes = figure.subplots(subplot_kw={"xlabel": self.x_label, "ylabel": self.y_label})
        for label, points in self.curves.items():
            axes.plot(*zip(*points, strict=True), marker=".", label=label)
        axes.set_title(self.title)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=110)
        return image.getvalue()


@dataclass(frozen=True)
class Report:
    title: str
    summary: list[str]
    tables: list[Table]
    plots: list[Plot]
    appendix: list[Table]
    config: Mapping[str, Any]

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.tables), "\n".join(self.summary)])

    def write(self, folder: Path) -> None:
        """Writes `report.html`, and each plot as a file too."""
        images = []
        for plot in self.plots:
            png = plot.png()
            (folder / f"{plot.name}.png").write_bytes(png)
            images.append((plot.title, base64.b64encode(png).decode()))
        pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
        page = pages.get_template("report.html.jinja").render(
            report=self, images=images, config=json.dumps(self.config, indent=2)
        )
        with atomic(folder / "report.html") as draft:
            draft.write_text(page, encoding="utf-8")
