"""The time and memory that `mtm augment ontology` takes on a made-up release of full size.

python benchmarks/snomed.py
"""

import resource
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from mtm_tf.formats.writing import write_lines

CONCEPTS, RELATIONS, TERMS_A_CONCEPT, IN_BASQUE = 400_000, 1_500_000, 3, 100_000
NAME, SYNONYM, PREFERRED = 900000000000003001, 900000000000013009, 900000000000548007


def concept(number: int) -> int:
    return 10**8 + number % CONCEPTS


def kind(description: int) -> int:
    return NAME if description < CONCEPTS else SYNONYM


def term(description: int) -> str:
    return f"made-up term {description} (finding)" if description else "Is a (attribute)"


def write(path: Path, columns: str, rows: Iterable[tuple]) -> None:
    """A row is its id, whether it is active, and then `columns`."""
    header = "id", "active", "effectiveTime", *columns.split()
    dated = ((row[0], row[1], 20200131, *row[2:]) for row in rows)
    write_lines(path, ("\t".join(map(str, row)) for row in chain([header], dated)))


with TemporaryDirectory() as name:
    folder = Path(name)
    write(folder / "sct2_Concept_Snapshot.txt", "", ((concept(n), 1) for n in range(CONCEPTS)))
    # As many inactive relations as active ones, as in a real snapshot.
    write(
        folder / "sct2_Relationship_Snapshot.txt",
        "sourceId destinationId typeId",
        (
            (10**10 + n, n % 2, concept(n // 7), concept(n * 31), concept(0))
            for n in range(2 * RELATIONS)
        ),
    )
    descriptions = range(CONCEPTS * TERMS_A_CONCEPT)
    for offset, language in enumerate(["en", "es"], 1):
        write(
            folder / f"sct2_Description_Snapshot-{language}.txt",
            "conceptId languageCode typeId term caseSignificanceId",
            (
                (offset * 10**9 + n, 1, concept(n), language, kind(n), term(n), 0)
                for n in descriptions
            ),
        )
        write(
            folder / f"der2_cRefset_LanguageSnapshot-{language}.txt",
            "referencedComponentId acceptabilityId",
            (
                (f"{offset}{n:035}", 1, offset * 10**9 + n, PREFERRED * (n < 2 * CONCEPTS))
                for n in descriptions
            ),
        )
    write_lines(
        folder / "eu.tsv", ["id\teu", *(f"{concept(n)}\thitz {n}" for n in range(IN_BASQUE))]
    )

    flags = "--snomed=. --terms=eu.tsv --source_lang=eu --target_lang=es --output=pairs.tsv"
    command = [Path(sys.executable).with_name("mtm"), "augment", "ontology", *flags.split()]
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"{time.perf_counter() - started:.0f} s, {peak:.2f} GB")
