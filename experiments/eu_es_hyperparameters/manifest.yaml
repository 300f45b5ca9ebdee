# General text alone, as in the thesis's search. Paths are relative to --data_dir.
source_lang: eu
target_lang: es
general: eu_es/train/*.tsv.gz
dev: eu_es/eval/tatoeba.eu.gz,eu_es/eval/tatoeba.es.gz
test: eu_es/eval/flores200_devtest.eu.gz,eu_es/eval/flores200_devtest.es.gz
