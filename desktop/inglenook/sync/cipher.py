"""Encryption on the device: scrypt for the keys, AES-256-GCM for content, HMAC for names."""

import base64
import hmac
import os
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

SCRYPT_COST = 2**17
_SALT, _NONCE = 16, 12
_VERSION = b"\x01"


class Cipher:
    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._content, self._naming = AESGCM(secret[:32]), secret[32:]

    def name(self, *parts: object) -> str:
        """Lets the server tell things apart without knowing what they are."""
        return hmac.digest(self._naming, "\0".join(map(str, parts)).encode(), "sha256")[:16].hex()

    def seal(self, name: str, content: bytes) -> bytes:
        """Bound to its name, so that the server cannot pass one record off as another."""
        nonce = os.urandom(_NONCE)
        return nonce + self._content.encrypt(nonce, content, name.encode())

    def unseal(self, name: str, sealed: bytes) -> bytes:
        try:
            return self._content.decrypt(sealed[:_NONCE], sealed[_NONCE:], name.encode())
        except (InvalidTag, ValueError) as error:
            raise InglenookError(
                tr("The sync server sent data that is damaged or altered.")
            ) from error


def new_vault(passphrase: str) -> tuple[str, Cipher]:
    """A vault is what the server keeps so that each device can derive the keys and check them."""
    salt = os.urandom(_SALT)
    cipher = _derive(passphrase, salt)
    return base64.b64encode(_VERSION + salt + cipher.seal("vault", b"")).decode(), cipher


def open_vault(vault: str, passphrase: str) -> Cipher:
    data = base64.b64decode(vault)
    if not data.startswith(_VERSION):
        raise InglenookError(tr("These chats were synced by a newer Inglenook. Update this one."))
    cipher = _derive(passphrase, data[1 : 1 + _SALT])
    try:
        cipher.unseal("vault", data[1 + _SALT :])
    except InglenookError as error:
        raise InglenookError(
            tr("That is not the passphrase of the chats on this server. Nothing has been changed.")
        ) from error
    return cipher


def _derive(passphrase: str, salt: bytes) -> Cipher:
    # Keyboards on different systems spell the same accented letter differently.
    typed = unicodedata.normalize("NFKC", passphrase).strip().encode(errors="replace")
    return Cipher(Scrypt(salt, 64, SCRYPT_COST, r=8, p=1).derive(typed))
