import pytest

from inglenook.search.stems import are_forms
from inglenook.search.words import ONLY_ALIKE, likeness, terms, words


@pytest.mark.parametrize(
    "forms",
    [
        "house houses housing",
        "battery batteries",
        "run runs running",
        "Haus Häuser Häusern Hauses hauser",
        "Tag Tage Tagen",
        "Vertrag Verträge Vertrages",
        "cheval chevaux",
        "chanter chanté chantait",
        "canción canciones",
        "libro libri",
        "coração corações",
        "boek boeken",
        "książka książki książkę książkami",
        "kot kota koty",
        "книга книги книгой книгами",
        "новый новая новые",
        "музей музея музеи",
        "линия линии линией",
    ],
)
def test_the_forms_of_a_word_are_one_term(forms):
    assert len(set(terms(forms))) == 1
    assert are_forms(*words(forms)[:2])


@pytest.mark.parametrize(("word", "text"), [("goodbye", "in good order"), ("company", "compare")])
def test_a_word_that_is_only_alike_counts_for_little(word, text):
    assert likeness(word, terms(word)[0], text) == ONLY_ALIKE


@pytest.mark.parametrize("text", ["salad sale salt", "cat cattle", "A12s A12", "дом дым"])
def test_other_words_stay_apart(text):
    assert len(set(terms(text))) == len(text.split())


@pytest.mark.parametrize(
    "question", ["Where is my dog?", "Wo ist mein Hund?", "Où est mon chien ?", "Где моя собака?"]
)
def test_small_words_are_left_out_in_each_language(question):
    assert len(terms(question)) == 1


def test_a_script_without_spaces_goes_by_pairs():
    assert terms("北京烤鸭 Ducks") == ["北京", "京烤", "烤鸭", "duck"]
