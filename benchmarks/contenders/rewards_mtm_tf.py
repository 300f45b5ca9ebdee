"""Our classifier, as `mtm adapt` calls it."""

from harness import read_job, time_rewards

from mtm_tf.rewards import load_classifier

job = read_job()
classifier = load_classifier(job["classifier"])
time_rewards(job, "mtm_tf", lambda texts: [list(row.values()) for row in classifier(texts)])
