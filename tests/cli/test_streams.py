"""Lines from pipes, very long lines, and the signals that stop a command."""

import os
import signal
import subprocess
import sys
import threading
from argparse import Namespace
from pathlib import Path

import pytest

from mtm_tf import MtmError
from mtm_tf.augment.backtranslation import distinct_sentences
from mtm_tf.cli.streams import LineJob
from mtm_tf.formats.lines import chunks, read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.limits import TEXT_CHARACTERS

ROOT = Path(__file__).parents[2]
CLASSIFY = ["classify", "--classifier=labeller:label"]
LABELLER = """
import hashlib, multiprocessing, time
def label(texts):
    if texts == ["stuck"]:
        print("working", flush=True)
        # Like a call into TensorFlow, this runs no signal handler until it returns.
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
    if texts == ["pool"]:
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map_async(time.sleep, [60, 60]).wait(0.2)
    if texts == ["begin"]:
        print("working", flush=True)
    return [text.upper() for text in texts]
"""
# Waits where training would begin, with the cleaned corpus on the disk.
WAITING_TRAINING = """
import sys, mtm_tf.workflows.training_run
def wait(*_):
    print("working", flush=True)
    sys.stdin.read()
mtm_tf.workflows.training_run.TrainingRun.fit = wait
"""


@pytest.fixture
def start(tmp_path):
    """Starts `mtm` with pipes. It is killed after a minute, so that a fault cannot hang a test."""
    (tmp_path / "labeller.py").write_text(LABELLER)
    started = []

    def start(*arguments, before=""):
        # A shell's background job, which may be running these tests, ignores Ctrl-C.
        source = (
            "import signal; signal.alarm(60); signal.signal(signal.SIGINT, signal.SIG_DFL); "
            f"signal.signal(signal.SIGHUP, signal.SIG_DFL)\n{before}\n"
            "from mtm_tf.cli.main import main; main()"
        )
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        options = {"cwd": tmp_path, "env": environment, "text": True, "bufsize": 1}
        started.append(
            subprocess.Popen([sys.executable, "-c", source, *arguments], **pipes, **options)
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def ask(process, line):
    process.stdin.write(line + "\n")
    return process.stdout.readline().rstrip()


def calls_of(source, tmp_path):
    """The number of lines in each call of `convert`."""
    calls = []

    def convert(lines):
        calls.append(0)
        for chunk in chunks(lines, 2048):
            calls[-1] += len(chunk)
            yield from chunk

    LineJob(Namespace(input=str(source), output=str(tmp_path / "out"))).run("", convert)
    return calls


def test_a_program_that_waits_gets_each_translation(start, trained_run):
    process = start("translate", f"--model={trained_run}", "--beam=1", "--no-keep_numbers")
    answers = [ask(process, line) for line in ("Mahaia etxean dago.", "", "Mahaia etxean dago.")]
    assert answers == ["La mesa está en la casa.", "", "La mesa está en la casa."]
    assert (*process.communicate(), process.returncode) == ("", "0 of 3 lines need review.\n", 0)


def test_so_does_one_that_sends_many_lines_and_then_a_bad_one(start):
    process = start(*CLASSIFY, "--output=/dev/stdout")
    for count in 1, 200, 3:
        process.stdin.write("a\n" * count)
        assert [process.stdout.readline() for _ in range(count)] == ["A\n"] * count
    process.stdin.buffer.write(b"b\n\xff\n")
    output, message = process.communicate()
    assert (output, process.returncode) == ("B\n", 2)
    assert "line 206" in message


def test_a_big_pipe_is_converted_as_a_file_is(tmp_path):
    lines = [f"line {number}" for number in range(20_000)]
    write_lines(tmp_path / "file", lines)
    assert calls_of(tmp_path / "file", tmp_path) == [20_000]

    os.mkfifo(pipe := tmp_path / "pipe")
    text = (tmp_path / "file").read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[text], daemon=True).start()
    # No model loads here, so the first lines may be taken before the others have come.
    assert calls_of(pipe, tmp_path)[-1] > 19_000
    assert list(read_lines(tmp_path / "out")) == lines


def test_long_lines_are_converted_a_few_at_a_time(tmp_path):
    write_lines(tmp_path / "long", ["a" * TEXT_CHARACTERS] * 5)
    assert calls_of(tmp_path / "long", tmp_path) == [2, 2, 1]


def test_a_longer_line_is_refused_before_any_work(tmp_path):
    write_lines(path := tmp_path / "long", ["a", "a" * (TEXT_CHARACTERS + 1)])
    with pytest.raises(MtmError, match="line 2: over 1,000,000 characters"):
        LineJob(Namespace(input=str(path), output=None))
    with pytest.raises(MtmError, match="line 2: over 1,000,000 characters"):
        distinct_sentences([path], max_words=100)


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("begin", signal.SIGINT),
        ("begin", signal.SIGTERM),
        ("begin", signal.SIGHUP),
        ("stuck", signal.SIGTERM),
    ],
)
def test_a_signal_leaves_no_draft_and_the_earlier_output(start, tmp_path, line, number):
    write_lines(output := tmp_path / "results" / "labels", ["earlier"])
    process = start(*CLASSIFY, f"--output={output}")
    assert ask(process, line) == "working"
    assert len(list(output.parent.iterdir())) == 2
    process.send_signal(number)
    assert (process.wait(), process.stderr.read()) == (128 + number, "Interrupted.\n")
    assert list(output.parent.iterdir()) == [output]
    assert list(read_lines(output)) == ["earlier"]


def test_a_hang_up_that_is_ignored_stays_ignored(start):
    process = start(*CLASSIFY, before="signal.signal(signal.SIGHUP, signal.SIG_IGN)")
    assert ask(process, "a") == "A"
    process.send_signal(signal.SIGHUP)
    assert ask(process, "b") == "B"


def test_a_classifier_may_end_its_own_workers(start):
    process = start(*CLASSIFY)
    assert ask(process, "pool") == "POOL"
    assert (*process.communicate(), process.returncode) == ("", "", 0)


def test_sigterm_in_training_leaves_no_corpus(start, sample, tmp_path):
    flags = f"--train={sample / 'general.tsv'}", "--source_lang=eu", "--target_lang=es"
    process = start("train", *flags, "--scale=tiny", "--out=run", before=WAITING_TRAINING)
    assert process.stdout.readline() == "working\n"
    assert list(tmp_path.rglob("*.tsv"))
    process.terminate()
    assert process.wait() == 143
    assert not list(tmp_path.rglob("*.tsv"))
