"""`solomic example`: generate a simulated experiment as a trained project."""

import argparse
import shlex

from solomic import InputError, Settings
from solomic.models import PRESETS
from solomic.simulation.examples import EXAMPLES, create
from solomic_app.cli import console
from solomic_app.cli.train import model_json, model_lines

_ITS_PAPER = "paper"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "examples, all simulated:\n" + "\n".join(
        f"  {name:12}{example.title}: {example.size}" for name, example in EXAMPLES.items()
    )
    parser.add_argument("name", choices=EXAMPLES, metavar="NAME", help="one of: " + ", ".join(EXAMPLES))
    console.add_project(parser)
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other noise (default: 0)")
    parser.add_argument(
        "--preset",
        nargs="?",
        const=_ITS_PAPER,
        choices=[_ITS_PAPER, *PRESETS],
        help="train with these settings; with no name, those of the example's own paper",
    )
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Generate and train the example, and print how good its model is."""
    settings = _settings(options.name, options.preset) if options.preset else None
    with (
        console.progress_bar() as progress,
        create(options.name, options.project, progress, options.seed, settings) as project,
    ):
        model, verdict = project.model, project.verdict()
    if options.json:
        console.print_json(model_json(model, verdict))
    else:
        example = EXAMPLES[options.name]
        console.say(f"{example.title} (simulated): {example.size}.", example.summary, *model_lines(model, verdict))
        print(f"To see its plots: solomic {shlex.quote(str(options.project))}")
    return 0


def _settings(name: str, preset: str) -> Settings:
    if not (own := EXAMPLES[name].preset):
        printed = ", ".join(other for other, example in EXAMPLES.items() if example.preset)
        raise InputError(f"The example '{name}' is from neither paper. Leave --preset out, or choose from: {printed}.")
    return Settings.from_preset(own if preset == _ITS_PAPER else preset)
