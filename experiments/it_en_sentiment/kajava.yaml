# Kajava's subtitles, which are in both languages. Paths are relative to --data_dir.
source_lang: it
translator: hf://google/flan-t5-small
labels: {0: negative, 2: positive, negative: negative, positive: positive}
english_train:
  - sentiment/umsab/english/train_text.txt.gz,sentiment/umsab/english/train_labels.txt.gz
  - file: sentiment/tweeteval/test_text.txt.gz,sentiment/tweeteval/test_labels.txt.gz
    limit: 1800
english_dev: sentiment/umsab/english/val_text.txt.gz,sentiment/umsab/english/val_labels.txt.gz
train:
  - {file: sentiment/kajava_subtitles/it/neg.txt.gz, label: negative, part: [0, 0.5], limit: 386}
  - {file: sentiment/kajava_subtitles/it/pos.txt.gz, label: positive, part: [0, 0.5], limit: 386}
dev:
  - {file: sentiment/kajava_subtitles/it/neg.txt.gz, label: negative, part: [0.5, 1], limit: 108}
  - {file: sentiment/kajava_subtitles/it/pos.txt.gz, label: positive, part: [0.5, 1], limit: 108}
test:
  - {file: sentiment/kajava_subtitles/it/neg_test.txt.gz, label: negative}
  - {file: sentiment/kajava_subtitles/it/pos_test.txt.gz, label: positive}
english_test:
  - {file: sentiment/kajava_subtitles/en/neg_test.txt.gz, label: negative}
  - {file: sentiment/kajava_subtitles/en/pos_test.txt.gz, label: positive}
settings:
  methods: {reinforce: null, mo_reinforce: null, constant: null}
  originals: {original: null}
  label_curve: {methods: []}
