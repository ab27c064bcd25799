"""Babel's data for a thousand locales, cut down to how each writes numbers. Whole, it is 30 MB."""

import pickle
from pathlib import Path

_KEPT = (
    *("locale_id", "default_numbering_system", "numbering_systems", "number_symbols"),
    *("decimal_formats", "percent_formats", "scientific_formats"),
)


def numbers_only(place: str, source: str, folder: Path) -> str:
    """The file to put in that place: a locale's copy in `folder`, or else the source as it is."""
    if not Path(place).match("babel/locale-data/*.dat"):
        return source
    whole = pickle.loads(Path(source).read_bytes())
    kept = (*_KEPT, "languages") if Path(place).stem == "en" else _KEPT  # named to models
    folder.mkdir(parents=True, exist_ok=True)
    (cut := folder / Path(place).name).write_bytes(
        pickle.dumps({key: whole[key] for key in kept if key in whole})
    )
    return str(cut)
