"""`solomic papers`: both papers' figures from simulations, and a table of their errors beside Solomic's."""

import argparse
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path

from solomic import InputError
from solomic.io import write_csv
from solomic.progress import between
from solomic.simulation.examples import DESIGNS, Design, check_seed, run_2011, run_2012
from solomic_app.cli import console, figures
from solomic_app.cli.prompts import check_overwrite
from solomic_app.cli.wizard import needing_qt

_APPENDIX = "appendix"
_PARTS = (*DESIGNS, _APPENDIX)
_TABLE = "errors.csv"


@dataclass(frozen=True)
class _Row:
    experiment: str
    measure: str
    unit: str
    paper: float
    solomic: float

    @classmethod
    def of(cls, experiment: str, design: Design, error: float) -> "_Row":
        return cls(experiment, design.measure.value, design.unit, design.paper_error, error)

    def __str__(self) -> str:
        measure = f"{self.measure} ({self.unit})" if self.unit else self.measure
        return f"{self.experiment:28}{measure:24}{self.paper:<9g}{self.solomic:.3g}"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.epilog = "Everything is simulated at the papers' sizes, which takes some minutes."
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help=f"where to write the figures and {_TABLE}")
    add(
        "--only",
        nargs="+",
        choices=_PARTS,
        default=_PARTS,
        metavar="NAME",
        help="run only these experiments: " + ", ".join(_PARTS),
    )
    add("--repeats", type=int, metavar="N", help="limit the perturbed repeats of each point; 30 is much quicker")
    add("--seed", type=int, default=0, help="another seed gives other noise (default: 0)")
    add("--format", choices=figures.FORMATS, default="pdf", help="csv gives each figure's numbers (default: pdf)")
    figures.add_style(add)
    console.add_overwrite(parser)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Run the experiments, write their figures, and print the table."""
    style = figures.style_from(options)
    _prepare(options)
    with needing_qt():
        from solomic_app.gui.plots import export, papers
    rows, charts = [], papers.appendix_charts(options.seed) if _APPENDIX in options.only else {}
    chosen = [name for name in DESIGNS if name in options.only]
    with console.progress_bar() as progress:
        for index, name in enumerate(chosen):
            design, part = DESIGNS[name], between(progress, index / len(chosen), (index + 1) / len(chosen))
            if design.preset == "2011":
                splits = run_2011(design, options.seed, part)
                rows.append(_Row.of(f"{name}, below 500 Hz", design, splits.error))
                rows.append(_Row.of(f"{name}, whole band", design, splits.full_band_error))
                rows.append(_Row.of(f"{name}, pseudo-inverse", design, splits.pseudo_inverse_error))
                charts |= papers.charts_2011(splits)
            else:
                repeats = min(design.stops.repeats, options.repeats or design.stops.repeats)
                trial = run_2012(replace(design, stops=replace(design.stops, repeats=repeats)), options.seed, part)
                fewer = f", {repeats} repeats" * (repeats < design.stops.repeats)
                rows.append(_Row.of(name + fewer, design, trial.error))
                charts |= papers.charts_2012(name, trial)
    paths = [options.folder / f"{name}.{options.format}" for name in charts]
    for path, chart in zip(paths, charts.values(), strict=True):
        export.save_unseen((papers.ChartPlot, chart), path, style)
    write_csv(options.folder / _TABLE, [field.name for field in fields(_Row)], map(astuple, rows))
    if options.json:
        console.print_json({"errors": list(map(asdict, rows)), "figures": list(map(str, paths))})
    else:
        table = [f"{'Experiment':28}{'Error':24}{'Paper':9}Solomic, simulated", *map(str, rows)] if rows else []
        console.say(*table, f"Wrote {len(paths)} figures and {_TABLE} to {options.folder}.")
    return 0


def _prepare(options: argparse.Namespace) -> None:
    """Check the options and make the folder, before the minutes of work."""
    check_seed(options.seed)
    if options.repeats is not None and options.repeats < 3:
        raise InputError(f"A cloud of {options.repeats} repeats is too small. Give --repeats 3 or more.")
    existing = [*options.folder.glob(_TABLE), *sorted(options.folder.glob(f"201[12]-figure-*.{options.format}"))]
    if existing:
        check_overwrite(existing[0], options.overwrite, others=len(existing) - 1)
    options.folder.mkdir(parents=True, exist_ok=True)
