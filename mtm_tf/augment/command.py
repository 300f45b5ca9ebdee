"""Another system's translations, from any program that gives a line for each line."""

import shlex
import shutil
import subprocess
from collections.abc import Sequence

from mtm_tf.errors import MtmError


def parse_command(command: str) -> list[str]:
    """Its words, as a shell would split them. No shell runs it."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise MtmError(f"Cannot read the command: {error}.") from None
    if not (words and shutil.which(words[0])):
        raise MtmError(f"There is no program '{''.join(words[:1])}'.")
    return words


def translate_with(command: str, lines: Sequence[str]) -> list[str]:
    program, *_ = words = parse_command(command)
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(words, input=text.encode(), stdout=subprocess.PIPE)
    if done.returncode:
        raise MtmError(f"{program} failed with status {done.returncode}.")
    try:
        outputs = [line.decode() for line in done.stdout.splitlines()]
    except UnicodeDecodeError:
        raise MtmError(f"{program} did not answer in UTF-8.") from None
    if len(outputs) != len(lines):
        raise MtmError(f"{program} gave {len(outputs)} lines for {len(lines)}.")
    return outputs
