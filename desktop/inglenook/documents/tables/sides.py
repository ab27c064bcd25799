"""Amounts whose sign is in another column, such as D for a debit and C for a credit."""

import re
from collections.abc import Collection

from duckdb import DuckDBPyConnection

from inglenook.common.phrases import Say
from inglenook.documents.tables.columns import TEXT, Column, literal, one
from inglenook.documents.tables.rows import quoted

# A debit, and then a credit. A running balance shows any other pair.
_WORDS = """
    d/c dr/cr db/cr debit/credit dbit/crdt s/h soll/haben af/bij -/+ débit/crédit debet/credit
    débito/crédito debito/credito cargo/abono d/h dare/avere d/a debet/kredit d/k db/kr out/in
    withdrawal/deposit expense/income ausgabe/einnahme дебет/кредит расход/приход 借/贷 借/貸
    借方/貸方 出金/入金 支出/收入 支出/収入 출금/입금
"""
_PAIRS = [each.split("/") for each in _WORDS.split()]


def sign_by_words(db: DuckDBPyConnection, columns: list[Column]) -> None:
    for at, marks in enumerate(columns):
        if marks.kind != TEXT or not _debit_among(_words(db, marks, "(FROM cells LIMIT 200)")):
            continue
        if len(words := _words(db, marks, "cells")) != 2 or not (debit := _debit_among(words)):
            continue
        near = sorted(enumerate(columns), key=lambda each: abs(each[0] - at + 0.1))
        figures = [c for _, c in near if c.holds_numbers and not c.sides and c.unit != "%"]
        money = [c for c in figures if c.unit or c.kind != "BIGINT"]
        # Letters may be grades, and things go in and out too.
        is_headed = re.fullmatch(
            r"(dr?|cr?|s|h|a|k|db)_?(dr?|cr?|s|h|a|k)|.*(debit|soll).*", marks.name
        )
        is_clear = is_headed or debit not in ("d", "s", "-", "out")
        for amounts in (money or figures if is_clear else money)[:1]:
            if not one(db, f"SELECT count(*) FROM cells WHERE {amounts.value} < 0")[0]:
                sign(amounts, marks, [debit])


def sign(amounts: Column, marks: Column, debits: Collection[str]) -> None:
    is_debit = f"{_word(marks)} IN ({', '.join(map(literal, debits))})"
    amounts.value = f"if({is_debit}, -{amounts.value}, {amounts.value})"
    amounts.sides = ("credits", "debits")
    named = [quoted(word.upper() if len(word) < 3 else word) for word in sorted(debits)]
    amounts.notes.append(Say.SIGNED(column=amounts.name, marks=named))


def word_of(text: str) -> str:
    return text.lower().rstrip(".")


def _word(column: Column) -> str:
    return f"rtrim(lower({column.cell}), '.')"


def _words(db: DuckDBPyConnection, column: Column, rows: str) -> set[str]:
    sql = f"SELECT DISTINCT {_word(column)} FROM {rows} WHERE {column.cell} NOT NULL LIMIT 3"
    return {word for (word,) in db.execute(sql).fetchall()}


def _debit_among(words: set[str]) -> str:
    return next((pair[0] for pair in _PAIRS if words and words <= {*pair}), "")
