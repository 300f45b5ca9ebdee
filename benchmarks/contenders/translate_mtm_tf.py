"""Our Python interface, which `mtm translate` also runs."""

from functools import partial

from harness import read_job, time_translation

from mtm_tf import Translator

job = read_job()
translator = Translator.load(f"hf://{job['model']}", *job["languages"], engine=job["engine"])
time_translation(
    job, "mtm_tf", lambda beam: partial(translator.translate, beam=beam, keep_numbers=False)
)
