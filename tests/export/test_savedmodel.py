import json
import subprocess
import sys
from pathlib import Path

import pytest
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from mtm_tf import MtmError, export_savedmodel
from mtm_tf.cli.main import main
from mtm_tf.formats.lines import read_lines, write_lines

LINES = [
    "Gizonak liburua ikusi du. Mahaia etxean dago.",
    "",
    "-",
    "Etxea 😀 www.a.eus",
    "etxea " * 150,
]
SERVE = """
import json, sys
sys.modules["mtm_tf"] = None
import tensorflow as tf, tensorflow_text
serve = tf.saved_model.load(sys.argv[1]).signatures["serving_default"]
for texts in json.load(sys.stdin):
    translations = serve(text=tf.constant(texts, tf.string))["translation"]
    print(json.dumps([text.decode() for text in translations.numpy()]))
"""


def test_a_fresh_process_translates_as_the_command_does(random_translator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_translator.save("model")
    write_lines("in.txt", LINES)
    main(["translate", "--model=model", "--input=in.txt", "--output=out.txt"])
    main(["export", "--model=model", "--format=savedmodel", "--out=export"])
    moved = Path("export").rename("moved").resolve()

    requests = json.dumps([LINES, ["", "-"], []])
    served = subprocess.run(
        [sys.executable, "-c", SERVE, moved],
        input=requests,
        stdout=subprocess.PIPE,
        text=True,
        cwd="/",
        check=True,
    )
    assert list(map(json.loads, served.stdout.splitlines())) == [
        list(read_lines("out.txt")),
        ["", "-"],
        [],
    ]

    (graph,) = SavedModel.FromString((moved / "saved_model.pb").read_bytes()).meta_graphs
    operations = {node.op for each in graph.graph_def.library.function for node in each.node_def}
    assert "SentencepieceTokenizeOp" in operations
    assert not [name for name in operations if "PyFunc" in name or name.startswith("Xla")]


def test_an_existing_folder_is_not_overwritten(translator, trained_run):
    with pytest.raises(MtmError, match="not empty"):
        export_savedmodel(translator, trained_run)
