# The recipes of `mtm adapt`. The others change the default.
default:
  warm_start: {epochs: 3, min_steps: 100, learning_rate: 0.0003, warmup_steps: 10}
  policy: {epochs: 1, objective: rloo, learning_rate: 0.00003, warmup_steps: 5}

faithful:
  warm_start: {epochs: 0}
  policy: {epochs: 2, learning_rate: 0.0002, samples: 4, temperature: 0.6, anchor_weight: 0.01}
  whole_texts: false
  min_drift_chrf: 50

# Tebbifakhr et al. (2019), bare.
paper:
  warm_start: {epochs: 0}
  policy:
    epochs: 5
    objective: mo_reinforce
    optimizer: sgd
    learning_rate: 0.01
    warmup_steps: 0
    decay: none
    clip_norm: null
  train_embeddings: true
  guard: false
