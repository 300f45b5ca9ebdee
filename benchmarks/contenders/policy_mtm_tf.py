"""Our policy-gradient step, built as `mtm adapt` builds it, with an empty cache."""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import read_job, time_policy

from mtm_tf import Translator
from mtm_tf.adaptation.policy import PolicyTrainer
from mtm_tf.config.adaptation import PolicyConfig
from mtm_tf.formats.labelled import label_key
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.meter import metered
from mtm_tf.rewards.reward import Reward
from mtm_tf.rewards.tasks import Classification
from mtm_tf.training.optimizers import build_optimizer

job = read_job()
config = PolicyConfig.resolve(job["policy"])
translator = Translator.load(f"hf://{job['translator']}", source_lang="de")
purpose = {"classifier": "", "labels": [], "whole_texts": True}
translator.card = translator.card.replace(purpose=purpose)
translator.model.embedding.trainable = False
task = Classification(tuple(label_key(label) for _, label in job["warm_up"]))

with (
    TemporaryDirectory() as folder,
    metered(load_classifier(job["classifier"]), Path(folder, "cache"), "", None) as meter,
):
    trainer = PolicyTrainer(translator, Reward(meter, task), config, translator)
    trainer.compile(build_optimizer(config.schedule(1)))
    time_policy(
        job,
        "mtm_tf",
        lambda texts, labels: trainer.train_step((texts, list(map(label_key, labels))))["length"],
    )
