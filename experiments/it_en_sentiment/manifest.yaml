# The paper's grid, with small Transformers of our own. Paths are relative to --data_dir.
source_lang: it
parallel:
  - it_en/tatoeba/tatoeba-test-v2021-08-07.ita.gz,it_en/tatoeba/tatoeba-test-v2021-08-07.eng.gz
  - it_en/wmt_news/newstest2009.ita.gz,it_en/wmt_news/newstest2009.eng.gz
  - it_en/europarl_sample/triples.it.gz,it_en/europarl_sample/triples.en.gz
  - file: it_en/xdailydialog/train/dialogues_text_It.txt.gz,it_en/xdailydialog/train/dialogues_text_En.txt.gz
    split_at: __eou__
references: it_en/ntrex/newstest2019-ref.ita.txt.gz,it_en/ntrex/newstest2019-src.eng.txt.gz
labels: {0: negative, 2: positive}
english_train:
  - sentiment/umsab/english/train_text.txt.gz,sentiment/umsab/english/train_labels.txt.gz
  - file: sentiment/tweeteval/test_text.txt.gz,sentiment/tweeteval/test_labels.txt.gz
    limit: 1800
english_dev: sentiment/umsab/english/val_text.txt.gz,sentiment/umsab/english/val_labels.txt.gz
train:
  file: sentiment/umsab/italian/train_text.txt.gz,sentiment/umsab/italian/train_labels.txt.gz
  limit: 772
dev: sentiment/umsab/italian/val_text.txt.gz,sentiment/umsab/italian/val_labels.txt.gz
test: sentiment/umsab/italian/test_text.txt.gz,sentiment/umsab/italian/test_labels.txt.gz
settings:
  translator: {training: {steps: 1500}}
  scarce_translator: {training: {steps: 400}}
  methods:
    reinforce: &one_epoch
      settings: {policy: {epochs: 1}}
    mo_reinforce: *one_epoch
    constant: null
    default: null
  originals: {original: null}
  label_curve: {methods: []}
