"""SQL whose result would be wrong, or would mean nothing, if DuckDB were left to itself."""

import pytest

from inglenook.common.errors import InglenookError
from inglenook.store.blobs import MemoryBlobs, Rendition
from inglenook.store.records import Attachment, Kind
from inglenook.tools.tables import queries, wording
from inglenook.tools.tables.database import Database

PRICES = "item,price,sold,day\nTea,2.67,0,2030-01-01\nJam,2.68,4,2030-01-03\n"


def database_of(content):
    blobs, file = MemoryBlobs(), Attachment("d", "t.csv", Kind.TEXT, 1)
    blobs.write("d", Rendition.ORIGINAL, content.encode())
    (database := Database(blobs)).offer([file])
    return database


def result(sql, content=PRICES):
    queries.tables_read_by(database := database_of(content), sql)
    return queries.result_of(database, sql)


@pytest.mark.parametrize(
    ("selected", "value"),
    [
        ("median(price)", "2.675"),
        ("MEDIAN(DISTINCT round(price, 2)) FILTER (sold >= 0)", "2.675"),
        ("median(price) OVER ()", "2.675"),
        ("median(price ORDER BY item)", "2.675"),
        ("median((SELECT median(price) FROM t) + price)", "5.35"),
        ("quantile_cont(price, 0.25)", "2.6725"),
        ("quantile_cont(price, [0.1, 0.9])[2]", "2.679"),
        ("percentile_cont(0.25) WITHIN GROUP (ORDER BY price DESC)", "2.6775"),
        ("mad(price)", "0.005"),
        ("list_median(list(price))", "2.675"),
        ("list_aggregate(list(price), 'median')", "2.675"),
        ("median(price + 90071992547400)", "90071992547402.675"),
        ("median(sold)", "2"),
        ("median(item)", "Jam"),
        ("median(day)::DATE || ' ' || median(price)::DOUBLE", "2030-01-02 2.675"),
    ],
)
def test_a_quantile_keeps_its_digits(selected, value):
    assert result(f"SELECT {selected} FROM t").rows[0] == (value,)


def test_a_quantile_keeps_its_heading_and_is_exact_in_a_condition():
    assert result("SELECT median(price) FROM t").columns == ("median(price)",)
    below = "SELECT item FROM t WHERE price < (SELECT median(price) FROM t) AND item != 'é''s'"
    assert result(below).rows == (("Tea",),)


@pytest.mark.parametrize(
    ("selected", "cause"),
    [
        ("price / sold", "divides by zero"),
        ("sold / sold", "divides by zero"),
        ("sum(price / sold) > 5", "divides by zero"),
        ("sold % 0", "divides by zero"),
        ("ln(sold)", "logarithm of zero"),
        ("1e308 * price", "too large"),
        ("corr(price, 1)", "undefined"),
        ("median()", "median"),
    ],
)
def test_what_has_no_value_is_an_error(selected, cause):
    with pytest.raises(InglenookError, match=cause):
        result(f"SELECT {selected} FROM t")


def test_the_way_round_a_zero_that_is_advised_works():
    assert result("SELECT price / nullif(sold, 0) FROM t").rows == (("",), ("0.67",))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1500.75 AS total",
        "SELECT sum(x) FROM (VALUES (1), (2)) v(x)",
        "SELECT count(*) FROM range(9)",
        "SELECT (2 + 3)::DOUBLE AS total FROM t",
        "WITH t AS (SELECT 5 AS price) SELECT sum(price) FROM t",
        "WITH unused AS (FROM t), b AS (SELECT 5 AS x) SELECT x FROM b",
        "WITH RECURSIVE t(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM t WHERE x < 3) FROM t",
    ],
)
def test_a_query_that_reads_no_table_is_refused(sql):
    with pytest.raises(InglenookError, match="reads nothing from a table"):
        result(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "WITH t AS (FROM t), u AS (FROM t) SELECT count(1) FROM u",
        "WITH t AS (SELECT 1) SELECT count(*) FROM main.t",
        "SELECT (SELECT count(*) FROM t)",
        "SELECT 2 FROM t WHERE item = 'Tea'",
    ],
)
def test_one_that_reads_a_table_in_a_roundabout_way_is_not(sql):
    assert result(sql).rows == (("2",),)


def test_estimates_are_not_passed_off_as_quantiles():
    with pytest.raises(InglenookError, match="only estimates"):
        result("SUMMARIZE t")


@pytest.mark.parametrize(
    ("cells", "in_order", "note"),
    [
        ("10:00|9:05|24:00|0:00:30.5", "00:00:30.5|09:05:00|10:00:00|24:00:00", ""),
        ("1:30 PM|12:15 am|9 a.m.|12:00\u202fPM", "00:15:00|09:00:00|12:00:00|13:30:00", ""),
        ("10h00|9h05", "09:05:00|10:00:00", ""),
        ("10:00|9:75|9:05|13 pm|8:00", "08:00:00|09:05:00|10:00:00||", "2 cells without a time"),
        ("10:00|closed|9:05", "09:05:00|10:00:00|", "“closed”"),
        ("137:30:00|9:05:00", "09:05:00|137:30:00", ""),
        ("37:30|9:05", "09:05:00|37:30:00", "hours and minutes, which is a guess"),
        ("98:87|101:99", "101:99|98:87", ""),
    ],
)
def test_times_sort_as_times(cells, in_order, note):
    content = "a;x\n" + "".join(f"p;{cell}\n" for cell in cells.split("|"))
    assert "|".join(x for (x,) in result("SELECT x FROM t ORDER BY x", content).rows) == in_order
    notes = " ".join(database_of(content).table("t").notes)
    assert note in notes and bool(note) == bool(notes)


def test_times_can_be_compared_subtracted_and_summed_up():
    content = "who,came,went,worked\nAnn,9:05,17:00,37:30:00\nBo,10:00,17:00,2:45:00\n"
    sql = "SELECT who, (epoch(went) - epoch(came)) / 60 FROM t WHERE came < '9:30'"
    assert result(sql, content).rows == (("Ann", "475"),)
    figures = wording.figures(database := database_of(content), database.table("t"))
    assert "came: count 2, earliest 09:05:00, latest 10:00:00" in figures
    assert "worked: count 2, sum 40:15:00, shortest 02:45:00" in figures
    assert "use epoch(came)" in wording.outline(database, database.table("t"))
