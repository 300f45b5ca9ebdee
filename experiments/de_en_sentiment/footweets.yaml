# FooTweets, whose tweets are in both languages and have no splits. Paths are relative to --data_dir.
source_lang: de
translator: hf://google/flan-t5-small
labels: {0: negative, 2: positive, 0.3: negative, 0.7: positive}
english_train:
  - sentiment/umsab/english/train_text.txt.gz,sentiment/umsab/english/train_labels.txt.gz
  - file: sentiment/tweeteval/test_text.txt.gz,sentiment/tweeteval/test_labels.txt.gz
    limit: 1800
english_dev: sentiment/umsab/english/val_text.txt.gz,sentiment/umsab/english/val_labels.txt.gz
train: {file: sentiment/footweets/twitter.sent.de.txt.gz, separator: "|||", part: [0, 0.5], limit: 772}
dev: {file: sentiment/footweets/twitter.sent.de.txt.gz, separator: "|||", part: [0.5, 0.6]}
test: {file: sentiment/footweets/twitter.sent.de.txt.gz, separator: "|||", part: [0.6, 1]}
english_test: {file: sentiment/footweets/twitter.sent.en.txt.gz, separator: "|||", part: [0.6, 1]}
settings:
  methods: {reinforce: null, mo_reinforce: null, constant: null}
  originals: {original: null}
  label_curve: {methods: []}
