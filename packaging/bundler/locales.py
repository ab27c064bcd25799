"""Babel's data for a thousand locales, cut down to what is used. Whole, it is 30 MB."""

import pickle
from pathlib import Path

from inglenook.common.catalogues import SHIPPED

_KEPT = (
    *("locale_id", "default_numbering_system", "numbering_systems", "number_symbols"),
    *("decimal_formats", "percent_formats", "scientific_formats", "plural_form", "list_patterns"),
    *("months", "day_periods", "day_period_rules", "time_formats", "datetime_skeletons", "eras"),
    *("days", "date_formats", "currency_formats"),
)
_NAMING_OTHERS = {"en", *(path.stem.partition("_")[0] for path in SHIPPED.glob("*.po"))}
_UNITS = ("digital-gigabyte", "digital-megabyte", "digital-kilobyte")


def cut_down(place: str, source: str, folder: Path) -> str:
    """The file to put in that place: a locale's copy in `folder`, or else the source as it is."""
    if not Path(place).match("babel/locale-data/*.dat"):
        return source
    whole, language = pickle.loads(Path(source).read_bytes()), Path(place).stem.partition("_")[0]
    kept = {key: whole[key] for key in _KEPT if key in whole}
    for key, names in (("unit_patterns", _UNITS), ("languages", [language])):
        kept[key] = {name: whole[key][name] for name in names if name in whole.get(key, ())}
    if Path(place).stem in _NAMING_OTHERS:
        kept["languages"] = whole["languages"]
    elif Path(place).stem == language:  # for a question that asks for another language
        named = whole.get("languages", {})
        kept["languages"] |= {code: named[code] for code in named if len(code) == 2}
    folder.mkdir(parents=True, exist_ok=True)
    (cut := folder / Path(place).name).write_bytes(pickle.dumps(kept))
    return str(cut)
