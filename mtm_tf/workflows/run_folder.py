"""A run's folder holds one run: the same command resumes it, and any other is refused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mtm_tf.errors import MtmError
from mtm_tf.files import locked, read_json, write_json
from mtm_tf.messages import say
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.state import with_current_names

type Summary = dict[str, Any]


@dataclass(frozen=True)
class RunFolder:
    """Only the chief worker locks and writes it."""

    path: Path
    start_flag: str  # the flag by which a new run goes on from this one's model

    @classmethod
    @contextmanager
    def open(cls, path: str | Path, start_flag: str = "--init") -> Iterator[Self]:
        folder, is_chief = cls(Path(path), start_flag), this_worker().is_chief
        names = {each.name for each in folder.path.glob("[!.]*")}
        if is_chief and names - {"text"} and "run.json" not in names:
            raise MtmError(f"{path} holds other files. Train into a new or empty folder.")
        with locked(folder.path) if is_chief else nullcontext():
            yield folder

    def complete(self, identity: dict[str, Any], work: Callable[[], Summary]) -> Summary:
        """Does what is left of the run `identity`, and gives its summary."""
        self._refuse_other_run(identity)
        if (summary := read_summary(self.path)) and not summary.get("capped"):
            say(f"The run in {self.path} is already finished.")
            return summary
        if this_worker().is_chief:
            write_json(self.path / "run.json", identity)
        summary = work()
        if this_worker().is_chief:
            write_json(self.path / "summary.json", summary)
        return summary

    def begun_run(self) -> dict[str, Any]:
        """The identity of the run here. One that has saved nothing may start again in any way."""
        has_saved = any((self.path / name).exists() for name in ("checkpoints", "summary.json"))
        return read_json(self.path / "run.json") if has_saved else {}

    def _refuse_other_run(self, identity: dict[str, Any]) -> None:
        stored = self.begun_run()
        changed = [key.replace("_", " ") for key in identity if identity[key] != stored.get(key)]
        if stored and changed:
            raise MtmError(
                f"{self.path} holds a run that differs in its {' and '.join(changed)}. "
                f"Train into a new folder; {self.start_flag}={self.path} goes on from its model."
            )


def read_summary(run: Path) -> Summary:
    """Empty for a run that has none yet."""
    path = run / "summary.json"
    return with_current_names(read_json(path)) if path.exists() else {}
