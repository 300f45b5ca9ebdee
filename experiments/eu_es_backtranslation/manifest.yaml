# The data of the recorded run, which docs/results.md credits. Copy this file for your own data.
# Paths are relative to --data_dir. Only general and dev are required.
source_lang: eu
target_lang: es
general: eu_es/train/*.tsv.gz
dictionary:
  - health/dictionary/wordnet_medical.tsv
  - eu_es/dictionary/matxin.tsv.gz
ontology:
  concepts: health/ontology/concepts.tsv
  relations: health/ontology/relations.tsv
monolingual: health/mono/*.es.gz
source_monolingual: health/mono/e3c_other.eu.gz
dev: health/eval/clinical_dev.tsv
test: health/eval/clinical_test.tsv
other_tests:
  health_law: health/eval/health_law_test.tsv
  flores: eu_es/eval/flores200_devtest.eu.gz,eu_es/eval/flores200_devtest.es.gz
