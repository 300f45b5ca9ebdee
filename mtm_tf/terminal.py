"""What every command shares: its flags, and its way of ending."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from absl.flags import argparse_flags

from mtm_tf.errors import MtmError
from mtm_tf.messages import console


class Parser(argparse_flags.ArgumentParser):
    """Abseil's parser, which also reads `--flagfile`, with errors of one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


@contextmanager
def command() -> Iterator[None]:
    """Runs a command: TensorFlow stays quiet, and a user's mistake is a message and status 2."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        yield
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain at its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (MtmError, OSError) as error:
        console.print(f"error: {error}")
        sys.exit(2)
    except Exception as error:
        # TensorFlow has errors of its own for a full disk.
        reasons = map(os.strerror, (errno.ENOSPC, errno.EDQUOT))
        if not (reason := next((each for each in reasons if each in str(error)), None)):
            raise
        console.print(f"error: {reason}. Free some space, and repeat the command.")
        sys.exit(2)
    except KeyboardInterrupt:
        console.print("Interrupted.")
        sys.exit(130)
