"""Times of day, and lengths of time, as people write them. They are judged by their shape."""

import re

_WRITTEN = re.compile(
    r"9{1,5}:99(:99(\.9{1,6})?)?|99?h99|99?(:99){0,2}[ \u00a0\u202f]?[ap]\.? ?m\.?", re.IGNORECASE
)


def is_time(shape: str) -> bool:
    return bool(_WRITTEN.fullmatch(shape))


def since_midnight(cell: str) -> str:
    """SQL for an INTERVAL, which is NULL for such as 9:75 and 13 pm."""
    hour = rf"try_cast(regexp_extract({cell}, '^\d+') AS INTEGER)"
    rest = rf"coalesce(nullif(regexp_extract({cell}, '(?i)[:h](\d[\d:.]*)', 1), ''), '00')"
    half = rf"lower(regexp_extract({cell}, '(?i)([ap])\.? ?m', 1))"
    hours = f"""
        CASE WHEN {half} = '' THEN {hour}
        WHEN {hour} <= 12 THEN {hour} % 12 + if({half} = 'p', 12, 0) END
    """
    return f"try_cast(({hours}) || ':' || {rest} AS INTERVAL)"
