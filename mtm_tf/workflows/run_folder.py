"""A run's folder holds one run: the same command resumes it, and any other is refused."""

from pathlib import Path
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.files import read_json, write_json
from mtm_tf.terminal import say


def refuse_foreign_folder(out: Path) -> None:
    names = {path.name for path in out.glob("[!.]*")}
    if names - {"text"} and "run.json" not in names:
        raise MtmError(f"{out} holds other files. Train into a new or empty folder.")


def claim(
    out: Path, identity: dict[str, Any], flag: str = "--init", record: bool = True
) -> dict[str, Any] | None:
    """Makes `out` the folder of the run `identity`. Gives its summary, if it has finished."""
    _refuse_other_run(out, identity, flag)
    stored = out / "summary.json"
    if stored.exists() and not (summary := read_json(stored)).get("capped"):
        say(f"The run in {out} is already finished.")
        return summary
    if record:
        write_json(out / "run.json", identity)
    return None


def begun_run(out: Path) -> dict[str, Any] | None:
    """The identity of the run in `out`. One that has saved nothing may start again in any way."""
    has_saved = any((out / name).exists() for name in ("checkpoints", "summary.json"))
    return read_json(out / "run.json") if has_saved else None


def _refuse_other_run(out: Path, identity: dict[str, Any], flag: str) -> None:
    if (stored := begun_run(out)) is None:
        return
    if changed := [key.replace("_", " ") for key in identity if identity[key] != stored.get(key)]:
        raise MtmError(
            f"{out} holds a run that differs in its {' and '.join(changed)}. "
            f"Train into a new folder; {flag}={out} goes on from its model."
        )
