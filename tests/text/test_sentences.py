import pytest
import tensorflow as tf

from mtm_tf.text.segments import sentences


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Wir kommen am 7. November nach Bonn.|Es war 1990.|Autos fuhren."),
        ("de", "Obst, z. B. Äpfel bzw. Birnen usw.|Das reicht.|Er wurde 3.|Dann ging er."),
        ("en", "Mr. J. K. Lee met U.S. Sen. Fox in the U.K.|They talked.|20 came.|No. 5 left."),
        ("es", "La Dra. Gil vive en EE. UU. y toma vitamina D.|El resto no.|¿Por qué?"),
        ("it", "Il dott. Neri e l'avv. Bianchi.|Poi basta."),
        ("fr", "M. Petit et Mme Roux.|« Bonjour ! »|Il part."),
        ("eu", "II. Mundu Gerra 2. mailan.|Abdukzioa 90.|Mina du."),
        ("zh", "今天下雨。|我不去！|“好。”|走吧"),
        ("ja", "雨です。|行きません。"),
        ("hi", "मैं ठीक हूँ।|आप कैसे हैं?|अच्छा।"),
        ("ar", "كيف حالك؟|أنا بخير.|شكرا"),
        ("ko", "비가 와요.|안 가요."),
        ("de", 'Ein <a title="Ja. Nein">Wort</a> hier.|Toll!|😀|Weiter|<br>|so|https://a.de/b'),
        ("de", "<p>|Gut.|</p>|<p>|Sehr <b>gut</b>.|</p>"),
    ],
)
def test_sentences_end_where_the_language_ends_them(language, text):
    expected = text.split("|")
    joined = ("" if language in ("zh", "ja") else " ").join(expected)
    pieces = [
        piece.decode().strip()
        for piece in sentences(tf.constant([joined]), language).values.numpy()
    ]
    assert list(filter(None, pieces)) == expected


def test_characters_of_no_width_do_not_part_a_word():
    pieces = sentences(tf.constant(["Kran\u00adken\u200bhaus\u200dbett"]), "de")
    assert b"".join(pieces.values.numpy()) == b"Krankenhausbett"
