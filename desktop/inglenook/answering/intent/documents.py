"""Telling a request for all of a document from a question that only has such a word in it."""

import re

from inglenook.search.words import terms

READ_ALL = re.compile(
    r"(?i)\bread (?:through )?(?:(?:it|them) all|all of (?:it|them|this|the)|everything"
    r"|all (?:the |my )?(?:files|documents|pages)|the (?:whole|entire|full))\b"
)
_SUMMARY = re.compile(
    r"\b(?:summari[sz]e|sum (?:\w+ )?up|tl;?dr|(?:main|key) (?:points|ideas|takeaways)|the gist"
    r"|what(?:['’]?s| is| are) (?:it|they|(?:this|the|these)(?: \w+)?) (?:all )?about"
    r"|an? (?:\w+ )?(?:summary|overview)(?= (?:of|please|in|for)\b|\W*$)"
    r"|résume[rz]?|un résumé|zusammenfass\w*|fasse(?=\b.{0,60}\bzusammen)|resumir|un resumen)\b"
    r"|^\W*(?:summary|overview|resum(?:e|en))(?= please|\W*$)|^\W*resume(?= (?:est|el |la ))"
    r"|(?:总结|摘要|要約)(?!.*(?:第.{1,3}[章节節页頁]|关于))",
    re.IGNORECASE,
)
# What follows these is how it is wanted, and no longer what it is of.
_MANNER = re.compile(
    r"(?i)\b(?:in|for|as|with|using|into|like|so|and|then|please|briefly|to|en|pour|auf|für)\b"
    r"|[,.;:!?\n](?!\w)"
)
_A_PART = re.compile(
    r"(?i)\b(?:sections?|chapters?|pages?|pp?\.|slides?|paragraphs?|clauses?|parts?|tables?"
    r"|kapitel|seite|chapitre|capítulo|página) ?(?:\d|[ivx]+\b|on\b|about\b|one|two|three|four)"
)
_WHOLE_THINGS = set(
    terms(
        """
        document doc file pdf text report paper article book contract lease agreement manual
        handbook thesis essay letter email transcript recording meeting call talk lecture interview
        podcast slides deck presentation spreadsheet notes content thing story novel attachment
        attached uploaded whole entire full long everything both two three each every space folder
        library quickly dokument datei bericht bitte den dieses diese kurz zusammen ce cet cette
        moi rapport fichier texte este esta documento archivo informe
        """
    )
)
OF_MANY = re.compile(r"(?i)\b(?:documents|docs|files|everything|space|folder|library)\b")
OF_EACH = re.compile(r"(?i)\b(compar\w+|each|both|every|all|which|differen\w+|vergleich\w*)\b")


def summary_subject(question: str) -> frozenset[str] | None:
    """None if it asks for no summary, or for one of a part such as “chapter 3”."""
    if not (request := _SUMMARY.search(question)) or _A_PART.search(question):
        return None
    subject = _MANNER.split(question[request.end() :], maxsplit=1)[0]
    return frozenset(word for word in terms(subject) if word.isascii()) - _WHOLE_THINGS
