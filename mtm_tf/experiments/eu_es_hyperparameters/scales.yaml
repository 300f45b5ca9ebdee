# Each list begins with the baseline's value. Adadelta runs at 1, which leaves its steps unscaled.
tiny:
  run:
    subwords: {size: 400}
    training: {warmup_steps: 10, average_best: 1}
  sentences: 3000
  evaluations: 1
  learning_rates: {adadelta: 1, adam: 0.01}
  embeddings: [32, 64]
  batch_sizes: [30, 64]

# The thesis's sizes, divided by about five.
cpu:
  run:
    model: {units: 192, dropout: 0}
    subwords: {size: 2000}
    cleaning: {max_words: 40}
    training: {warmup_steps: 50, average_best: 1, patience: null}
  sentences: 24000
  evaluations: 1
  learning_rates: {adadelta: 1, adam: 0.003}
  embeddings: [96, 128, 192]

paper:
  sentences: 64000000
  evaluations: 100
  learning_rates: {adadelta: 1, adam: 0.0001}
  embeddings: [500, 512, 1024]
