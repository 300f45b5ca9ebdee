import random
import re

import pytest
import tensorflow as tf

from mtm_tf.text.links import LINK, SPACED_LINKS, links_in, without_links

PARTS = [*"ab1_.+-@ !)é/,\t\N{NO-BREAK SPACE}", "www.", "http://", "a@b.c", ".es", "  "]


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    return ["".join(rng.choices(PARTS, k=rng.randrange(14))) for _ in range(20_000)]


def test_links_in_finds_what_the_pattern_does(texts):
    for text in texts:
        expected = [link.span() for link in re.finditer(LINK, text, re.ASCII)]
        assert [link.span() for link in links_in(text)] == expected, text


def test_python_and_tensorflow_remove_the_same(texts):
    bare = [each.decode() for each in tf.strings.regex_replace(texts, SPACED_LINKS, " ").numpy()]
    expected = [each.strip() or text.strip() for each, text in zip(bare, texts, strict=True)]
    assert list(map(without_links, texts)) == expected


def test_an_address_with_accents_is_one_link():
    assert without_links("Escriba a josé.muñoz@example.es hoy.") == "Escriba a hoy."


@pytest.mark.parametrize("unit", ["ACGT", "1+", " ", "a.", "é", "a-", "a@ ", ".@"])
def test_a_million_characters_without_a_link_are_read_once(unit):
    text = f"x {unit * (1_000_000 // len(unit))} x"
    assert without_links(text) == text


def test_so_are_those_with_many_links():
    assert without_links("@ana " * 100_000 + "hola" + " " * 500_000 + "www.a.es") == "hola"
