# 20,000 calls at the rate that flan.yaml chose, and classifiers that need no translator.
# Paths are relative to --data_dir.
source_lang: de
translator: hf://google/flan-t5-small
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
  methods:
    reinforce: null
    constant: null
    mo_reinforce:
      title: MO-Reinforce, tuned
      settings:
        policy: {optimizer: adam, learning_rate: 0.0003, clip_norm: 1, patience: 2}
        train_embeddings: false
      budgets: [20000]
    default: null
  originals:
    xlm_r:
      title: XLM-R, with the English tweets
      init: hf://FacebookAI/xlm-roberta-base
      with_english: true
      settings:
        training: {epochs: 1, evaluations_per_epoch: 3, learning_rate: 0.00004}
  label_curve: {methods: []}
