"""Refusing, before any work, an `--output` that would destroy something or cannot be written."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.files import local_paths, require_writable
from mtm_tf.formats.writing import is_stream

# The flags, of any verb, that name users' text.
_TEXT_FLAGS = (
    *("input", "source", "train", "dev", "english", "parallel"),
    *("glossary", "memory", "do_not_translate", "lexicon", "dictionary", "general"),
    *("concepts", "relations", "terms", "templates"),
)
_MODEL_FLAGS = "model", "init", "classifier"
# A folder with a model may hold the user's own files too, such as its translations.
_MODEL_FILES = (
    *("*config.json", "lexicon.json", "numbering.json", "run.json", "summary.json"),
    *("tokenizer.json", "vocab.json", "vocab.txt", "merges.txt", "*_tokens*.json", "*.index.json"),
    *("*.model", "*.spm", "*.safetensors", "*.h5", "*.bin", "*.sqlite"),
)
_STANDARD_INPUT, _STANDARD_OUTPUT = "/dev/stdin", "/dev/stdout"


def check_output(arguments: Namespace) -> None:
    """Guards everything that the command's flags name, and a file on its standard input."""
    output = arguments.output and str(arguments.output)
    if not is_stream(output):
        if output.endswith("/") or Path(output).is_dir():
            raise MtmError(f"--output must name a file, and {output} is a folder.")
        require_writable(Path(output))
    models = _values(arguments, _MODEL_FLAGS)
    refuse_to_overwrite(output, [*texts_read(arguments), *models, *map(_module_file, models)])
    for release in _values(arguments, ["snomed"]):
        refuse_to_overwrite(output, Path(release).rglob("*.txt"))
    for folder in filter(Path.is_dir, map(Path, models)):
        if output and _is_model_file(Path(output), folder):
            raise MtmError(f"--output would overwrite a part of the model in {folder}.")


def refuse_to_overwrite(output: str | None, inputs: Iterable[str | Path | None]) -> None:
    """Without an `output`, this guards against `>> input`, which would be read without end."""
    written = Path(output or _STANDARD_OUTPUT)
    for path in local_paths(inputs) if written.is_file() else []:
        if path.samefile(written):
            name = "--output" if output else "Standard output"
            read = "file on standard input" if path == Path(_STANDARD_INPUT) else f"input {path}"
            raise MtmError(f"{name} would overwrite the {read}.")


def texts_read(arguments: Namespace) -> list[str]:
    """The locations whose text may end up in the command's output."""
    reads_standard_input = vars(arguments).get("input", "") is None
    texts = _values(arguments, _TEXT_FLAGS)
    return [*texts, _STANDARD_INPUT] if reads_standard_input else texts


def _values(arguments: Namespace, flags: Iterable[str]) -> list[str]:
    values = []
    for flag in flags:
        if given := vars(arguments).get(flag):
            values += given if isinstance(given, list) else [given]
    return list(map(str, values))


def _module_file(function: str) -> str:
    """The file of `package.module:function`, if that is in the current folder."""
    return function.partition(":")[0].replace(".", "/") + ".py"


def _is_model_file(path: Path, folder: Path) -> bool:
    """It need not exist yet: a new lexicon.json would change the model too."""
    # The path may be a link into the folder or, as in Hugging Face's cache, a link out of it.
    places = path.resolve(), path.parent.resolve() / path.name
    inside = [place for place in places if place.is_relative_to(folder.resolve())]
    return any(place.match(pattern) for place in inside for pattern in _MODEL_FILES)
