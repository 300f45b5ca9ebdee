transformer:
  tiny:
    model: {width: 64, feed_forward: 128, heads: 4, encoder_layers: 2, decoder_layers: 2, dropout: 0}
    subwords: {size: 1000}
    training: {steps: 600, batch_size: 512, learning_rate: 0.005, warmup_steps: 50, evaluate_every: 200}
  cpu:
    model: {width: 256, feed_forward: 1024, heads: 4, encoder_layers: 3, decoder_layers: 3}
    subwords: {size: 8000}
    training: {steps: 8000, batch_size: 2048, learning_rate: 0.0015, warmup_steps: 400, evaluate_every: 500}
  # The base model of Vaswani et al. (2017), as Tebbifakhr et al. use it.
  paper:
    model: {width: 512, feed_forward: 2048, heads: 8, encoder_layers: 6, decoder_layers: 6, norm_first: false}
    subwords: {size: 32000}
    training:
      steps: 100000
      batch_size: 6250
      accumulation: 4
      learning_rate: 0.0007
      warmup_steps: 4000
      decay: inverse_sqrt
      evaluate_every: 2000
      average_best: 5
    search: {max_source_tokens: 200}

recurrent:
  tiny:
    model: {embedding: 64, units: 64, dropout: 0}
    subwords: {size: 1000}
    training: {steps: 600, batch_size: 512, learning_rate: 0.01, warmup_steps: 20, evaluate_every: 200}
  cpu:
    model: {embedding: 256, units: 256}
    subwords: {size: 4000}
    training: {steps: 8000, batch_size: 2048, learning_rate: 0.003, warmup_steps: 100, evaluate_every: 500}
  # Soto (2018), Table 5, with the optimizer, batch and beam that the thesis went on to choose.
  paper:
    model: {embedding: 500, units: 1024, pointer: false, attention_history: false, dropout: 0}
    subwords: {size: 90000}
    training:
      steps: 1000000
      batch_size: 64
      batch_unit: sentences
      learning_rate: 0.0001
      decay: none
      label_smoothing: 0
      evaluate_every: 10000
      dev_metric: bleu
      average_best: 1
    search: {beam: 10}

# Over any scale, for a run that starts from a model: a new model's rate would undo it.
fine_tuning:
  own:
    training: {learning_rate: 0.001}
  pretrained:
    training: {learning_rate: 0.0003, label_smoothing: 0}
  adapter:
    training: {learning_rate: 0.001, label_smoothing: 0}
