"""Things of which a person has one at a time, such as a home. The latest word on each holds."""

import re
from collections.abc import Iterable

_LATELY = r"(?:['’]?(?:ve|m|re)| have| am| are)?(?: (?:just|now|still|finally|actually|recently))*"
_I = rf"\b(?:i|we){_LATELY}"
_A_NAME = r"(?!(?:the|an?|my|our|his|her|this|that)\b)\w"
# For each: how it is stated, and how it is asked about.
_PATTERNS = {
    "name": (
        r"\bmy name(?: is|['’]s)\b|\bcall me \w+\W*$|\bich heiße|je m['’]appelle|me llamo",
        r"my name",
    ),
    "home": (
        rf"{_I} (?:(?:moved|relocated)(?: house| back| from \w+)* to|(?:live|living|based) in)"
        rf" {_A_NAME}"
        r"|\bich wohne (?:\w+ )?in|\bnach \w+ (?:um)?gezogen|j['’]habite (?:\w+ )?à|déménagé à"
        r"|\bvivo en|\bmudad?[oé] a|我(?:们|现在)*(?:住在|搬到)",
        r"\b(?:where|city|town|place)\b.{0,40}\b(?:i|we) (?:\w+ )?(?:live|living|based)\b"
        r"|\bmy (?:city|town)\b|\b(?:wo|stadt) wohne|où.{0,20}j['’]habite|dónde vivo|我住在?哪",
    ),
    "work": (
        rf"{_I} (?:(?:work|working) (?:as|at|for) (?!home|night|hours|\d)|(?:started|got) a new job"
        r"|(?:quit|left|lost) my job|retired\b)|\bich arbeite (?:jetzt )?(?:als|bei)"
        r"|\bje travaille (?:comme|chez)|\btrabajo (?:como|para)",
        r"where do i work|who do i work for|my (?:job|employer|occupation)|do for (?:a living|work)"
        r"|wo arbeite ich|dónde trabajo",
    ),
    "age": (rf"\bi{_LATELY} (?:turned \d\d|\d\d years old)\b", r"how old am i|my age"),
    "car": (
        rf"{_I} drive an? |\bmy (?:new )?car is an? |\bsold (?:my|our) car",
        r"\b(?:car|drive)\b",
    ),
    "diet": (
        rf"\bi{_LATELY}(?: no longer| not| gone| went| became| stopped being)?(?: an?)?"
        r" (?:vegan|vegetarian|pescatarian)\b|\bi (?:now )?eat meat",
        r"\b(?:vegan|vegetarian|diet|meat)\b",
    ),
}
_TOPICS = {name: [re.compile(each, re.I) for each in pair] for name, pair in _PATTERNS.items()}
_THINGS = r"favou?rite \w+|(?:phone|mobile) number|e-?mail(?: address)?|address|salary|rent"
_PEOPLE = r"boss|manager|doctor|dentist|landlord"
_MY = r"\bmy (?:new |current )?"
_MINE = re.compile(rf"(?i){_MY}({_THINGS}|{_PEOPLE})\b")
_MINE_STATED = re.compile(
    rf"(?i){_MY}((?:{_THINGS})(?= is | has changed)"
    rf"|(?:{_PEOPLE})(?= is (?:now )?(?:called|(?-i:[A-Z]))))"
)
_LONG_AGO = re.compile(r"(?i)\b(19\d\d|20[01]\d|years ago|when i was|as a (child|kid)|if|wish)\b")
_OF_THE_PAST = re.compile(
    r"(?i)\b(before|used? to|previous(ly)?|old|first|earlier|did|was|ever)\b(?! am)"
)
_ALSO_ABOUT_ME = re.compile(
    r"(?i)\bi(?:['’]?m| am) (?:allergic|\d\d\b|an? (?!bit|little|lot))|\bi (?:prefer|speak)\b"
    r"|\bmy (?:wife|husband|partner|son|daughter|dog|cat)(?: is (?:called|named)|['’]s name is)"
)


def stated_in(fact: str) -> set[str]:
    if _LONG_AGO.search(fact):
        return set()
    named = {name for name, (stated, _) in _TOPICS.items() if stated.search(fact)}
    return named | _own(_MINE_STATED.findall(fact))


def asked_in(question: str) -> set[str]:
    """As they are now. “Where did I live before?” asks about none."""
    if _OF_THE_PAST.search(question):
        return set()
    named = {name for name, (_, asked) in _TOPICS.items() if asked.search(question)}
    return named | _own(_MINE.findall(question))


def as_term(topic: str) -> str:
    """What the index knows it by, which is no word."""
    return f"0topic0{topic}"


def about_me_from(newest_first: Iterable[str]) -> list[str]:
    """The facts that say most about a person."""
    chosen, known = [], set[str]()
    for fact in dict.fromkeys(newest_first):
        topics = stated_in(fact)
        if not topics & known and (topics & _TOPICS.keys() or _ALSO_ABOUT_ME.search(fact)):
            chosen.append(fact)
        known |= topics
    return chosen


def _own(things: Iterable[str]) -> set[str]:
    return {re.sub(r"(?<=mail) address|\W|(?<=o)u(?=r)", "", each.lower()) for each in things}
