"""Working out an expression. Python only parses it: nothing runs but what is listed here."""

import ast
import operator
from collections.abc import Callable
from datetime import date
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.calculator.dates import Days, Span, combined, in_words
from inglenook.tools.calculator.functions import (
    FUNCTIONS,
    MAX_DIGITS,
    Percent,
    bounded,
    power,
    too_large,
)
from inglenook.tools.calculator.notation import as_python

_SHOWN_DIGITS, _EXACT_DECIMALS = 12, 30
_HELP = "Write numbers and operators only, such as (2 + 3) * 4, 15% of 80 or 2030-05-01 + 9 days."
_OPERATORS: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", power),
}
_COMPARISONS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt}
_COMPARISONS |= {ast.GtE: operator.ge, ast.Eq: operator.eq, ast.NotEq: operator.ne}


class Result(NamedTuple):
    text: str
    is_exact: bool = True
    value: date | Span | None = None  # that the text is English for


def calculate(expression: str) -> Result:
    """Its numbers are as `with_plain_numbers` leaves them."""
    try:
        return _written(_Evaluation(as_python(expression)).result())
    except ZeroDivisionError as error:
        raise InglenookError(tr("That divides by zero.")) from error
    except OverflowError as error:
        raise InglenookError(tr("That makes a number or a date that is too large.")) from error
    except ValueError as error:
        raise InglenookError(tr("That cannot be worked out: {error}.", error=error)) from error
    except (RecursionError, MemoryError) as error:
        raise InglenookError(tr("That has too many steps. Work it out in parts.")) from error
    except (SyntaxError, TypeError, AttributeError, LookupError) as error:
        raise InglenookError(tr("That is not a calculation. {help}", help=_HELP)) from error


class _Evaluation:
    def __init__(self, source: str) -> None:
        self._source = source
        self._names: dict[str, Any] = {}

    def result(self) -> Any:
        if "\\" in self._source:  # which the parser would warn of
            raise SyntaxError
        values = []
        for statement in ast.parse(self._source).body:
            match statement:
                case ast.Assign([ast.Name(name)], node):
                    self._names[name] = self._value(node)
                    values.append(self._names[name])
                case ast.Expr(node):
                    values.append(self._value(node))
                case _:
                    raise SyntaxError
        return values[-1]

    def _value(self, node: ast.expr) -> Any:
        return bounded(self._unbounded(node))

    def _unbounded(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                return self._literal(node) if isinstance(number, float) else number
            case ast.Name(name):
                return self._names[name] if name in self._names else _function(name)()
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                factor = Fraction(-1 if isinstance(sign, ast.USub) else 1)
                return _applied(self._value(operand), ast.Mult(), factor)
            case ast.BinOp(left, sign, right):
                return _applied(self._value(left), sign, self._value(right))
            case ast.Compare(left, [sign], [right]):
                return _COMPARISONS[type(sign)](self._value(left), self._value(right))
            case ast.List(items) | ast.Tuple(items):
                values = list(map(self._value, items))
                if any(isinstance(value, list) for value in values):
                    raise SyntaxError
                return values
            case ast.Call(ast.Name(name), arguments, keywords):
                named = {str(each.arg): self._value(each.value) for each in keywords}
                return _function(name)(*map(self._value, arguments), **named)
            case ast.Call(ast.Attribute(day, "weekday")):
                return FUNCTIONS["weekday"](self._value(day))
            case ast.Call(ast.Attribute(day, "strftime" | "date" | "isoformat")):
                return FUNCTIONS["date"](self._value(day))
            case ast.Attribute(day, "year" | "month" | "day" as field):
                return getattr(self._value(day), field)
            case ast.Attribute(between, "days"):
                value = self._value(between)
                return Days(int(value.counted_in("days") if isinstance(value, Span) else value))
        raise SyntaxError

    def _literal(self, node: ast.expr) -> Fraction:
        """From its digits, since the parser's float has already lost some."""
        line = self._source.encode().splitlines()[node.lineno - 1]
        digits = line[node.col_offset : node.end_col_offset].decode()
        if abs(int(digits.partition("e")[2] or 0)) > MAX_DIGITS:
            raise too_large()
        return Fraction(digits)


def _function(name: str) -> Callable[..., Any]:
    if name not in FUNCTIONS:
        raise InglenookError(tr("“{name}” is unknown. {help}", name=name, help=_HELP))
    return FUNCTIONS[name]


def _applied(left: Any, operation: ast.operator, right: Any) -> Any:
    sign, apply = _OPERATORS[type(operation)]
    if not all(isinstance(each, Fraction | float | date | Span) for each in (left, right)):
        raise TypeError
    if isinstance(left, date | Span) or isinstance(right, date | Span):
        return combined(left, sign, right)
    if sign in "+-" and isinstance(right, Percent):
        if isinstance(left, Percent):
            return Percent(apply(left, right))
        right = left * right
    return apply(left, right)


def _written(value: Any) -> Result:
    match value:
        case bool() | str():
            return Result(str(value))
        case date():
            return Result(in_words(value), value=value)
        case Days():
            return _written(Span(Fraction(value), "days"))
        case Span(amount, unit):
            text, is_exact, _ = _written(Fraction(amount))
            return Result(f"{text} {unit[:-1] if amount == 1 else unit}", is_exact, value)
        case list():
            results = list(map(_written, value))
            return Result("; ".join(r.text for r in results), all(r.is_exact for r in results))
        case float():
            return Result(f"{value:.{15 if abs(value) >= 1e9 else _SHOWN_DIGITS}g}", False)
    is_exact = (value * 10**_EXACT_DECIMALS).denominator == 1
    whole_digits = len(str(abs(int(value))))
    digits = whole_digits + _EXACT_DECIMALS if is_exact else max(_SHOWN_DIGITS, whole_digits + 4)
    number = Context(digits).divide(Decimal(value.numerator), Decimal(value.denominator))
    return Result(format(number, "f" if is_exact else "g"), is_exact)
