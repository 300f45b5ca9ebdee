tiny:
  forward_architecture: gru
  reverse_architecture: gru
  run:
    subwords: {size: 400}
    training: {batch_size: 512, warmup_steps: 10, evaluate_every: 50, average_best: 1, patience: null}
  rungs:
    general:
      training: {steps: 250}
    dictionary:
      training: {steps: 150}
      shares: {general: 0.3, dictionary: 0.7}
    ontology:
      training: {steps: 50, learning_rate: 0.005}
      shares: {general: 0.3, dictionary: 0.3, ontology: 0.4}
    backtranslation:
      training: {steps: 100, learning_rate: 0.005}
      shares: {general: 0.2, dictionary: 0.2, ontology: 0.1, backtranslation: 0.5}
    best:
      training: {steps: 250}
      shares: &best {general: 0.25, word_by_word: 0.75, backtranslation: 0.4, second_system: 0.4}
  backtranslation: {search: {beam: 1}}

# Sixteen models share two cores and two hours. In so few updates a small model with few subwords
# learns more than the `cpu` preset does, and it sees too few epochs to need dropout.
cpu:
  forward_architecture: gru
  reverse_architecture: gru
  run:
    model: {embedding: 192, units: 192, dropout: 0}
    subwords: {size: 2000}
    # The ratio also drops backtranslations that loop or stop early.
    cleaning: {max_words: 40, max_ratio: 2}
    training: {batch_size: 1024, warmup_steps: 50, evaluate_every: 200, patience: null}
  rungs:
    general:
      training: {steps: 2600}
    dictionary:
      training: {steps: 1400, learning_rate: 0.0025}
      shares: {general: 0.3, dictionary: 0.7}
    ontology:
      training: {steps: 200, learning_rate: 0.001, evaluate_every: 100}
      shares: {general: 0.3, dictionary: 0.5, ontology: 0.2}
    backtranslation:
      training: {steps: 3600, learning_rate: 0.0025}
      shares: {general: 0.19, dictionary: 0.57, ontology: 0.02, backtranslation: 0.22}
    best:
      training: {steps: 3600, evaluate_every: 400}
      shares: *best
  backtranslation:
    # So small a reverse model drops words from long sentences, and from any without the penalty.
    limit: 60000
    max_words: 20
    search: {beam: 3, coverage_penalty: 0.05, batch_size: 128, max_length_ratio: 1.3}

# The thesis's settings are the `paper` presets of the two architectures.
paper:
  forward_architecture: gru
  reverse_architecture: lstm
  from_scratch: true
  best: false
  min_relation_count: 10000

# In place of any scale, where the manifest names the models to start from.
pretrained:
  forward_architecture: transformer
  reverse_architecture: transformer
  best: false
  rungs:
    dictionary:
      shares: {general: 0.5, dictionary: 0.5}
    ontology:
      shares: {general: 0.4, dictionary: 0.3, ontology: 0.3}
    backtranslation:
      shares: {general: 0.15, dictionary: 0.1, ontology: 0.05, backtranslation: 0.7}
  backtranslation: {search: {beam: 1}}
