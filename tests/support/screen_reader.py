"""What a screen reader is told, asked over D-Bus as one would ask."""

from dataclasses import dataclass

from jeepney import DBusAddress, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import DBusErrorResponse, unwrap_msg

_ROOT = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
_STATES = {4: "checked", 8: "enabled", 11: "focusable", 12: "focused", 25: "showing"}


@dataclass
class Seen:
    role: str
    name: str
    description: str
    states: set
    text: str


class ScreenReader:
    def __init__(self, address):
        self._bus = open_dbus_connection(address)
        self.close = self._bus.close

    def look(self):
        """Everything that is showing."""
        while True:
            try:
                return [seen for app in self._children(_ROOT) for seen in self._inside(app)]
            except DBusErrorResponse:  # a widget went while it was being asked about
                continue

    def focused(self):
        """A text's viewport, which has no name, shares its focus."""
        return next((s for s in self.look()[::-1] if "focused" in s.states and s.name), None)

    def _inside(self, parent):
        for node in self._children(parent):
            bits = self._call(node, "Accessible", "GetState")[0]
            if "showing" in (states := {name for n, name in _STATES.items() if bits >> n & 1}):
                has_text = "org.a11y.atspi.Text" in self._call(node, "Accessible", "GetInterfaces")
                yield Seen(
                    self._call(node, "Accessible", "GetRoleName"),
                    self._property(node, "Name"),
                    self._property(node, "Description"),
                    states,
                    self._call(node, "Text", "GetText", "ii", (0, -1)) if has_text else "",
                )
                yield from self._inside(node)

    def _children(self, node):
        return self._call(node, "Accessible", "GetChildren")

    def _call(self, node, interface, *method):
        return self._send(new_method_call(_address(node, interface), *method))

    def _property(self, node, name):
        return self._send(Properties(_address(node, "Accessible")).get(name))[1]

    def _send(self, message):
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=30))[0]


def _address(node, interface):
    return DBusAddress(node[1], node[0], f"org.a11y.atspi.{interface}")
