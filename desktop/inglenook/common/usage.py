"""What argparse itself says, which Python ships in English alone."""

import argparse

from inglenook.common.translation import english, tr

_MESSAGES = (
    tr("usage: "),
    tr("positional arguments"),
    tr("options"),
    tr("show this help message and exit"),
    tr("%(prog)s: error: %(message)s\n"),
    tr("argument %(argument_name)s: %(message)s"),
    tr("the following arguments are required: %s"),
    tr("unrecognized arguments: %s"),
    tr("expected one argument"),
    tr("expected at least one argument"),
    tr("not allowed with argument %s"),
    tr("invalid choice: %(value)r (choose from %(choices)s)"),
    tr("invalid %(type)s value: %(value)r"),
)


def translate_argparse() -> None:
    own = {english(each): each for each in _MESSAGES}
    vars(argparse)["_"] = lambda text: own.get(text, text)  # its name for gettext
