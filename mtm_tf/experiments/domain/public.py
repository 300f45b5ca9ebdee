"""Public stand-ins for the thesis's data, laid out as a user's own would be.

The general text is from OPUS (Tiedemann 2012). The clinical text is from E3C (Magnini et al. 2020)
and CodiEsp (Miranda-Escalada et al. 2020). The offset tables beside this file hold no text: they
say which spans of E3C's Basque and Spanish documents translate each other, and are model-aligned.
"""

import json
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import yaml

from mtm_tf.errors import MtmError
from mtm_tf.experiments.domain.manifest import Start
from mtm_tf.formats.archives import open_zip
from mtm_tf.formats.downloads import download
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.formats.tables import read_columns
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

OPUS = "https://object.pouta.csc.fi/OPUS-{0}/v1/moses/es-eu.txt.zip#{0}.es-eu.{1}"
# GitHub does not promise an archive's checksum, so these are pinned by commit.
E3C = "https://github.com/hltfbk/E3C-Corpus/archive/8196181eacd5d65828d324dcc63970c503aff5e9.zip"
CODIESP = (
    "https://github.com/guilopgar/CLEF-2020-CodiEsp/archive/"
    "9f3d5694ee4641e1c4b1c18fc60fe3d6c4326f0e.zip"
)
OPUS_MT = Start(
    forward="hf://Helsinki-NLP/opus-mt-eu-es", reverse="hf://Helsinki-NLP/opus-mt-es-eu"
)
_LANGUAGES = Languages("eu", "es")
_CORPORA = "Elhuyar", "EiTB-ParCC", "EhuHac"


def write_public(folder: Path) -> Path:
    """Downloads what is missing, and gives the path of the manifest."""
    if (path := folder / "manifest.yaml").exists():
        return path
    members = _members(E3C, "*/data_collection/Basque/*.json", "*/data_collection/Spanish/*.json")
    documents = {Path(name).stem: json.loads(content) for name, content in members}
    texts = {name: " ".join(document["text"].split()) for name, document in documents.items()}
    for split in "dev", "test":
        spans = Path(__file__).with_name(f"clinical_{split}.spans.tsv")
        write_pairs(
            folder / f"{split}.tsv",
            zip(*(_spans(spans, side, texts) for side in _LANGUAGES), strict=True),
            _LANGUAGES,
        )

    # The dev and test documents are from another publisher than SciELO.
    cases = [texts[name] for name in sorted(texts) if documents[name]["source"] == "SciELO"]
    for _, content in _members(CODIESP, "*/final_dataset_v3_to_publish/*/text_files/*.txt"):
        cases += content.decode("utf-8-sig").splitlines()
    write_lines(folder / "cases.es", cases)

    general = [",".join(OPUS.format(corpus, side) for side in _LANGUAGES) for corpus in _CORPORA]
    roles = {"general": general, "monolingual": "cases.es", "dev": "dev.tsv", "test": "test.tsv"}
    write_lines(path, [yaml.safe_dump({"source_lang": "eu", "target_lang": "es", **roles})])
    return path


def _members(url: str, *patterns: str) -> Iterator[tuple[str, bytes]]:
    with open_zip(download(url, {}), url) as archive:
        for name in sorted(archive.namelist()):
            if any(fnmatch(name, pattern) for pattern in patterns):
                yield name, archive.read(name)


def _spans(table: Path, language: str, texts: dict[str, str]) -> Iterator[str]:
    columns = [f"{language}_{part}" for part in ("doc", "start", "end")]
    for document, start, end in read_columns(table, columns):
        if len(texts.get(document, "")) < int(end):
            raise MtmError(f"{E3C} lacks the document {document}, or it has changed.")
        yield texts[document][int(start) : int(end)]
