"""How many attested Basque common-noun forms the inflector gives, and the misses.

python benchmarks/inflection.py DATA/eu_es/morphology/inflections.tsv
"""

import re
import sys

from mtm_tf.formats.tables import read_columns
from mtm_tf.languages.basque import inflect

CASES = {"Ine": "inessive", "Erg": "ergative", "Gen": "genitive", "Abs": "absolutive"}

rows = list(read_columns(sys.argv[1], ["upos", "number", "case", "lemma", "form"]))
for tag, case in CASES.items():
    # The treebank marks the parts of a derived lemma with + and !.
    forms = [
        (re.sub(r"[+!]", "", row[3]), row[4]) for row in rows if row[:3] == ["NOUN", "Sing", tag]
    ]
    misses = [(lemma, form) for lemma, form in forms if inflect(lemma, case) != form]
    respelled = sum(not form.startswith(lemma) for lemma, form in misses)
    print(f"{case}: {len(forms) - len(misses)} of {len(forms)}; {respelled} misses change the stem")
    print(*(f"{lemma}: {form}" for lemma, form in misses), sep=", ")
