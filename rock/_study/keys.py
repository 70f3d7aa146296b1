"""The keys to studies: each browser's, and that of the account that runs the server."""

import hmac
import re
import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from rock._base.errors import RockError

TOKEN = "token"
"""The name of the account's key in a link."""
KEY_FILE = "account.key"
OWNER_ONLY_FOLDER, OWNER_ONLY_FILE = 0o700, 0o600

_KEY = re.compile(r"[\w-]{43}", re.ASCII)
_ADMITTED = "admitted"
_LOCK_SECONDS = 10

_tickets: set[str] = set()


def new_key() -> str:
    return secrets.token_urlsafe(32)


def is_key(text: object) -> bool:
    return isinstance(text, str) and _KEY.fullmatch(text) is not None


def account_key(root: Path) -> str | None:
    """None until `rock` has been started on this folder."""
    with suppress(OSError, UnicodeError):
        if is_key(key := (root / KEY_FILE).read_text("ascii").strip()):
            return key
    return None


def make_account_key(root: Path) -> str:
    """One that is there already is kept, so that a link lasts."""
    try:
        root.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        with FileLock(root / "lock", timeout=_LOCK_SECONDS, mode=OWNER_ONLY_FILE):
            if (key := account_key(root)) is None:
                path, key = root / KEY_FILE, new_key()
                path.unlink(missing_ok=True)
                path.touch(OWNER_ONLY_FILE)
                path.write_text(key, "ascii")
            return key
    except OSError as error:
        raise _unwritable(root, error) from error


def new_ticket() -> str:
    """It does for the account's key once, in this process. Other accounts can read a command line."""
    _tickets.add(ticket := new_key())
    return ticket


def admit(root: Path, browser_key: str, token: str) -> bool:
    """If `token` proves the account, this browser is the account's for as long as its key stays the same."""
    if (key := account_key(root)) is None or not is_key(token):
        return False
    if not hmac.compare_digest(token, key) and not _spend(token):
        return False
    try:
        (root / _ADMITTED).mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
        _mark(root, key, browser_key).touch(OWNER_ONLY_FILE)
    except OSError as error:
        raise _unwritable(root, error) from error
    return True


def is_admitted(root: Path, browser_key: str) -> bool:
    key = account_key(root)
    return key is not None and _mark(root, key, browser_key).exists()


def _spend(ticket: str) -> bool:
    try:
        _tickets.remove(ticket)
    except KeyError:
        return False
    return True


def _mark(root: Path, key: str, browser_key: str) -> Path:
    return root / _ADMITTED / hmac.new(key.encode(), browser_key.encode(), "sha256").hexdigest()


def _unwritable(root: Path, error: OSError) -> RockError:
    return RockError(
        f"Could not write to {root}, where studies are kept: {error.strerror or 'it is busy'}. "
        "Check the disk's free space and the folder's permissions."
    )
