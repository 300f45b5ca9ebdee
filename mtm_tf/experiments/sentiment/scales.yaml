# A scale changes `all`. The paper's rows run its method bare, at its settings.
all:
  classifier_init: hf://distilbert/distilbert-base-uncased
  search: {keep_numbers: false}
  methods:
    reinforce:
      title: Reinforce
      recipe: paper
      settings: {policy: {objective: reinforce}}
    mo_reinforce:
      title: MO-Reinforce
      recipe: paper
    constant:
      title: Constant reward
      recipe: paper
      settings: {policy: {objective: reinforce, constant_reward: true}}
    default:
      title: Default
  originals:
    original:
      title: Original
      init: hf://google-bert/bert-base-multilingual-cased
  label_curve: {methods: [reinforce, mo_reinforce]}

tiny:
  translator:
    subwords: {size: 500}
    training: {steps: 300, evaluate_every: 150, average_best: 1}
  scarce_translator:
    training: {steps: 150}
  parallel_dev: 50
  classifier: &quick
    training: {learning_rate: 0.003, min_steps: 200}
  search: {beam: 1}
  methods:
    reinforce: &short
      settings: {policy: {epochs: 2}}
    mo_reinforce: *short
    constant: *short
    default:
      settings: {warm_start: {learning_rate: 0.003}}
  originals:
    original: {settings: *quick}
  label_curve: {shares: [0.5, 1], shuffles: 1}

# A quarter of an hour a translator, in which a small model learns more than the `cpu` preset.
cpu:
  translator:
    model: {width: 128, feed_forward: 512, encoder_layers: 2, decoder_layers: 2, dropout: 0}
    subwords: {size: 4000}
    cleaning: {max_words: 40}
    training: {steps: 3000, batch_size: 1536, learning_rate: 0.004, warmup_steps: 200, average_best: 1}
  scarce_translator:
    training: {steps: 600, warmup_steps: 100, evaluate_every: 200}
  classifier:
    training: {epochs: 1, evaluations_per_epoch: 2}
  search: {beam: 1, max_length_ratio: 1.2}
  reference_lines: 200

paper:
  classifier_init: hf://google-bert/bert-base-uncased
  classifier:
    training: {epochs: 1, evaluations_per_epoch: 10, batch_size: 32, learning_rate: 0.00002, warmup_steps: 1000}
