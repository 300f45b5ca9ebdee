"""Synthetic, model-written data, so that every experiment runs offline in minutes."""


def sample_notice(experiment: str) -> list[str]:
    return [
        "This is the bundled sample: synthetic, model-written text. Its scores are not results.",
        f"For real data: python -m mtm_tf.experiments.run --exp={experiment} "
        "--data=MANIFEST.yaml --data_dir=ROOT --scale=cpu",
    ]
