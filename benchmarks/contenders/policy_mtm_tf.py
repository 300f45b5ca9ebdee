"""Our policy-gradient step, built as `mtm adapt` builds it, with an empty cache."""

from harness import read_job, time_policy

from mtm_tf import PolicyTrainer, Translator
from mtm_tf.config.adaptation import PolicyConfig
from mtm_tf.rewards import ClassifierReward
from mtm_tf.training.optimizers import build_optimizer

job = read_job()
config = PolicyConfig.resolve(job["policy"])
start = Translator.load(f"hf://{job['translator']}", source_lang="de")
card = start.card.replace(purpose={"classifier": "", "labels": [], "whole_texts": True})
translator = Translator(start.model, start.subwords, card)
translator.model.embedding.trainable = False

trainer = PolicyTrainer(translator, ClassifierReward(job["classifier"]), config.objective, config.k)
trainer.compile(build_optimizer(config.schedule(1)))
time_policy(job, "mtm_tf", lambda *batch: trainer.train_on_batch(batch, return_dict=True)["length"])
