"""Runs one of the papers' experiments."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from mtm_tf.config.schema import Scale
from mtm_tf.config.settings import parse_assignments
from mtm_tf.experiments.eu_es_backtranslation import experiment as eu_es_backtranslation
from mtm_tf.experiments.eu_es_hyperparameters import experiment as eu_es_hyperparameters
from mtm_tf.experiments.sentiment import experiment as sentiment
from mtm_tf.terminal import Parser, command

# Each name's description and function.
_EXPERIMENTS: dict[str, tuple[str | None, Callable[..., None]]] = {
    "eu_es_backtranslation": (eu_es_backtranslation.__doc__, eu_es_backtranslation.run),
    "eu_es_hyperparameters": (eu_es_hyperparameters.__doc__, eu_es_hyperparameters.run),
    "de_en_sentiment": (sentiment.__doc__, partial(sentiment.run, "de")),
    "it_en_sentiment": (sentiment.__doc__, partial(sentiment.run, "it")),
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(prog="python -m mtm_tf.experiments.run", description=__doc__)
    parser.add_argument("--exp", choices=list(_EXPERIMENTS), default="eu_es_backtranslation")
    parser.add_argument(
        "--data", default="sample", help="sample (the default), public or MANIFEST.yaml"
    )
    parser.add_argument(
        "--data_dir", type=Path, help="root of the manifest's paths; default: its folder"
    )
    parser.add_argument(
        "--scale", choices=get_args(Scale), help="default: tiny for the sample, else cpu"
    )
    parser.add_argument("--out", type=Path, help="default: runs/EXPERIMENT/DATA-SCALE")
    parser.add_argument("--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--list", action="store_true", help="name the experiments")
    parser.add_argument(
        "--dry_run", action="store_true", help="check and print the files and settings"
    )
    arguments = parser.parse_args(argv)
    if arguments.list:
        for name, (description, _) in _EXPERIMENTS.items():
            print(f"{name}: {description}")
        return
    scale = arguments.scale or ("tiny" if arguments.data == "sample" else "cpu")
    with command():
        _, run = _EXPERIMENTS[arguments.exp]
        run(
            data=arguments.data,
            data_dir=arguments.data_dir,
            scale=scale,
            overrides=parse_assignments(arguments.set),
            out=arguments.out
            or Path("runs", arguments.exp, f"{Path(arguments.data).stem}-{scale}"),
            dry_run=arguments.dry_run,
        )


if __name__ == "__main__":
    main()
