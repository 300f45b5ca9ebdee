# The paper's grid, with small Transformers of our own. Paths are relative to --data_dir.
source_lang: de
parallel:
  - de_en/tatoeba/tatoeba-test-v2021-08-07.deu.gz,de_en/tatoeba/tatoeba-test-v2021-08-07.eng.gz
  - de_en/multi30k/train.de.gz,de_en/multi30k/train.en.gz
  - de_en/wmt_news/newstest2015.deu.gz,de_en/wmt_news/newstest2015.eng.gz
  - de_en/wmt_news/newstest2016.deu.gz,de_en/wmt_news/newstest2016.eng.gz
  - de_en/wmt_news/newstest2017.deu.gz,de_en/wmt_news/newstest2017.eng.gz
  - de_en/wmt_news/newstest2018.deu.gz,de_en/wmt_news/newstest2018.eng.gz
  - file: de_en/xdailydialog/part_a/dialogues_text_De.txt.gz,de_en/xdailydialog/part_a/dialogues_text_En.txt.gz
    split_at: __eou__
  - file: de_en/xdailydialog/part_b/dialogues_text_De.txt.gz,de_en/xdailydialog/part_b/dialogues_text_En.txt.gz
    split_at: __eou__
references: de_en/ntrex/newstest2019-ref.deu.txt.gz,de_en/ntrex/newstest2019-src.eng.txt.gz
labels: {0: negative, 2: positive}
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
  translator: {training: {steps: 1500}}
  scarce_translator: {training: {steps: 400}}
  methods:
    reinforce: &two_epochs
      settings: {policy: {epochs: 2}}
    mo_reinforce: *two_epochs
    constant: *two_epochs
  originals: {original: null}
  label_curve: {shares: [0.25, 1], shuffles: 1}
