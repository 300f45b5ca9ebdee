# Flan-T5-small on UMSAB. Paths are relative to --data_dir, and docs/results.md has the credits.
source_lang: it
translator: hf://google/flan-t5-small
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
  methods:
    reinforce: null
    constant: null
    mo_reinforce:
      title: MO-Reinforce, tuned
      settings:
        policy: {optimizer: adam, clip_norm: 1, patience: 2}
        train_embeddings: false
      tune:
        policy.learning_rate: [0.0001, 0.0003]
      budgets: [4000, 20000]
      seeds: 3
      later_seeds: 1
    default:
      budgets: [4000]
      seeds: 3
  originals:
    xlm_r:
      title: XLM-R, with the English tweets
      init: hf://FacebookAI/xlm-roberta-base
      with_english: true
      settings:
        training: {epochs: 1, evaluations_per_epoch: 3, learning_rate: 0.00004}
  label_curve: {methods: []}
