tiny:
  forward_architecture: gru
  reverse_architecture: gru
  run:
    subwords: {size: 400}
    training: {batch_size: 512, warmup_steps: 10, evaluate_every: 50, average_best: 1, patience: null}
  rungs:
    general:
      training: {steps: 200}
    dictionary:
      training: {steps: 100}
      shares: {general: 0.3, dictionary: 0.7}
    ontology:
      training: {steps: 50, learning_rate: 0.005}
      shares: {general: 0.3, dictionary: 0.3, ontology: 0.4}
    backtranslation:
      training: {steps: 100, learning_rate: 0.005}
      shares: {general: 0.2, dictionary: 0.2, ontology: 0.1, backtranslation: 0.5}
  backtranslation: {search: {beam: 1}}

# The thesis's settings are the `paper` presets of the two architectures.
paper:
  forward_architecture: gru
  reverse_architecture: lstm
  from_scratch: true
  min_relation_count: 10000
