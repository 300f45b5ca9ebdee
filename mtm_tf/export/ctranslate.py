"""A Transformer for programs that call CTranslate2 themselves."""

from pathlib import Path

from mtm_tf.config.schema import SearchConfig
from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, require_unused
from mtm_tf.translation.engines import CTRANSLATE2, check_engine
from mtm_tf.translation.translator import Translator


def export_ctranslate2(translator: Translator, out: str | Path, int8: bool = False) -> None:
    """Writes a Transformer for CTranslate2, with its SentencePiece models but no handling of text.

    Example:
        export_ctranslate2(Translator.load("runs/de-en"), "serving/de-en", int8=True)

    Args:
        translator: A Transformer without a lexicon.
        out: A new folder.
        int8: Whether to store 8-bit weights.
    """
    require_unused(Path(out))
    if translator.subwords.vocabulary.lexicon:
        raise MtmError("This model needs its lexicon. Export a SavedModel, or use --engine.")
    guided = bool(translator.glossary or translator.memory)
    check_engine(CTRANSLATE2, translator.card.model, SearchConfig(), guided)

    from mtm_tf.translation.engines.conversion import convert

    with atomic(Path(out)) as draft:
        draft.mkdir()
        convert(translator.merged().model, translator.subwords, draft, int8)
        for name, content in translator.subwords.vocabulary.files().items():
            (draft / name).write_bytes(content)
