from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.common.dates import Day, dates_in, days_meant
from inglenook.common.languages import plain
from inglenook.common.numbers import numbers_in

WEDNESDAY = date(2031, 3, 5)


@pytest.mark.parametrize(
    ("value", "ways"),
    [
        (3, "3,three,drei,trois,tres,tre,três,drie,trzy,три,三,셋"),
        (21, "twenty-one,einundzwanzig,vingt et un,veintiuno,ventuno,двадцать один,二十一"),
        (97, "ninety seven,quatre-vingt-dix-sept,noventa y siete,zevenennegentig,九十七"),
        (105, "一百零五,１０５"),
        (-3, "3rd,third,dritten,troisième,tercer,3º,terzo,derde,trzecim,третьей,3-й,第三,세 번째"),
    ],
)
def test_a_number_is_read_in_each_language(value, ways):
    for way in ways.split(","):
        (number,) = numbers_in(f"({way})")
        assert number[:4] == (abs(value), 1, len(way) + 1, value < 0), way


@pytest.mark.parametrize(
    "written",
    [
        *("2031-03-04", "2031/3/4", "20310304", "4.3.2031", "04.03.31", "4/3/2031", "4-Mar-2031"),
        *("Tuesday, 4 March 2031", "4th of March, 2031", "March 4th, 2031", "Mar. 4, 2031"),
        *("4. März 2031", "mardi 4 mars 2031", "4 de marzo de 2031", "4 de março de 2031"),
        *("4 maart 2031", "4 marca 2031", "4 марта 2031 г.", "2031年3月4日", "2031년 3월 4일"),
    ],
)
def test_a_date_is_read_as_people_write_it(written):
    assert [each.day for each in dates_in(plain(written))] == [Day(2031, 3, 4)]


@pytest.mark.parametrize("text", ["at 10:30", "version 3.2", "£4.03", "1,204 of 2031", "45/99"])
def test_other_numbers_are_no_dates(text):
    assert dates_in(text) == []


@pytest.mark.parametrize(
    ("day", "questions"),
    [
        (4, "Yesterday?|Was war gestern Morgen?|Qu’ai-je fait hier ?|¿Y ayer?|Что было вчера?"),
        (4, "ieri|ontem|gisteren|wczoraj|我昨天做了什么？|昨日は何をした？|어제 뭐 했지?"),
        (3, "the day before yesterday|avant-hier|一昨日|two days ago|vor zwei Tagen|两天前"),
        (3, "on Monday|na segunda-feira|星期一|on the third of March|三月三日|3 марта"),
    ],
)
def test_the_day_that_is_meant(day, questions):
    for question in questions.split("|"):
        (meant,) = days_meant(question, WEDNESDAY)
        assert meant.day == day and meant.meets(Day(2031, 3, day)), question


def test_weeks_and_months():
    week = days_meant("What did I do last week?", WEDNESDAY)
    assert (week[0], week[-1], len(week)) == (Day(2031, 2, 24), Day(2031, 3, 2), 7)
    assert days_meant("上个月", date(2031, 1, 9)) == [Day(2030, 12, 0)]
    assert days_meant("And in May?", WEDNESDAY) == [Day(0, 5, 0)]


@pytest.mark.parametrize("question", ["May I smoke?", "It may rain", "Was steht hier?"])
def test_a_word_with_another_meaning_is_no_day(question):
    assert days_meant(question, WEDNESDAY) == []


@given(st.text("0123456789 ./-年月日第十三제²٣ǅİMay"))
def test_any_text_can_be_read(text):
    assert all(0 <= each.start < each.end <= len(text) for each in numbers_in(text))
    days_meant(text, WEDNESDAY)
