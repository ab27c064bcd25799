"""Fonts whose letters are not what their codes say: in Symbol, 5 mg shows as 5 μg."""

from string import ascii_letters

_SYMBOL = dict(
    zip(
        (ascii_letters + "-£¥¬\xad®¯°±²³´µ¶·¸¹º»ÅÆÇÈÎÑÕÖ×ÛÞåò¢").encode("latin-1"),
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤∞←↑→↓°±″≥×∝∂•÷≠≡≈⊕∅∩∪∈∇∏√⋅⇔⇒∑∫′",
        strict=True,
    )
)
_WINGDINGS = dict(zip(b"JLloq\xa7\xa8\xe0\xe8\xfb\xfc\xfd\xfe", "☺☹●☐☐▪☐→→✗✓☒☑", strict=True))
_FONTS = {"Symbol": _SYMBOL, "Wingdings": _WINGDINGS}


def letter(font: str, code: int) -> str:
    low = code - 0xF000 if 0xF000 <= code < 0xF100 else code
    if font == "Symbol" and chr(low) in " 0123456789!#%&()+,./:;<=>?[]_{|}":
        return chr(low)
    return _FONTS.get(font, {}).get(low, "\ufffd" if code != low or code < 0x100 else chr(code))


def letters(font: str, text: str) -> str:
    return (
        "".join(each if each.isspace() else letter(font, ord(each)) for each in text)
        if font in _FONTS
        else text
    )
