# UMSAB with its neutral tweets. Paths are relative to --data_dir.
source_lang: de
translator: hf://google/flan-t5-small
labels: {0: negative, 1: neutral, 2: positive}
english_train:
  - sentiment/umsab/english/train_text.txt.gz,sentiment/umsab/english/train_labels.txt.gz
  - file: sentiment/tweeteval/test_text.txt.gz,sentiment/tweeteval/test_labels.txt.gz
    limit: 1800
english_dev: sentiment/umsab/english/val_text.txt.gz,sentiment/umsab/english/val_labels.txt.gz
train:
  file: sentiment/umsab/german/train_text.txt.gz,sentiment/umsab/german/train_labels.txt.gz
  limit: 772
dev: sentiment/umsab/german/val_text.txt.gz,sentiment/umsab/german/val_labels.txt.gz
test: sentiment/umsab/german/test_text.txt.gz,sentiment/umsab/german/test_labels.txt.gz
settings:
  methods: {reinforce: null, mo_reinforce: null, constant: null}
  originals: {original: null}
  label_curve: {methods: []}
