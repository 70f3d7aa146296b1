"""Who a visitor is: a key in a cookie, which the account's link may have admitted. This loads quickly."""

import json
from urllib.parse import urlsplit

import streamlit as st

from rock._base.errors import RockError
from rock._base.paths import LOCAL_NAMES, studies_folder
from rock._study import keys

COOKIE = "rock_browser"
BROWSER_KEY = "browser key"

_STEP, _PROBLEM = "cookie step", "link problem"
_RELOADED = "reloaded"

# What the script does besides renewing the cookie, which browsers keep for 400 days at most.
_RENEW = "renew"
_ADOPT = "adopt"  # It reloads if the cookie is refused, or another tab has set one in the meantime.
_CHECK = "check"  # It reloads at once, to see whether the cookie gets through a proxy.
_REPLACE = "replace"  # This key has been admitted, so it wins over another tab's.

_KEEP_KEY = """<script>{
const [name, offered, step, reloaded] = %s;
const stored = () => document.cookie.match(`(?:^|; )${name}=([A-Za-z0-9_-]{43})(?:;|$)`)?.[1];
const wins = step === "replace" && !window.rockReplaced;
window.rockReplaced ||= wins;
document.cookie = `${name}=${wins ? offered : stored() ?? offered}; max-age=${400 * 86400}; path=/`
    + "; samesite=lax" + (location.protocol === "https:" ? "; secure" : "");
if (step === "check" || step === "adopt" && stored() !== offered) {
    const address = new URL(location);
    address.searchParams.set(reloaded, 1);
    location.replace(address);
}
}</script>"""


def identify() -> None:
    """Call this first in each run. It takes the account's key out of the address."""
    token, reloaded = st.query_params.pop(keys.TOKEN, None), st.query_params.pop(_RELOADED, None)
    if studies_folder() is None:
        return
    if BROWSER_KEY not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        if keys.is_key(sent):
            own, step = sent, _RENEW if reloaded else _ADOPT
        elif reloaded:
            own, step = None, _RENEW
        else:
            own, step = keys.new_key(), _ADOPT if _is_direct() else _CHECK
        st.session_state.update({BROWSER_KEY: own, _STEP: step})
    if token:
        use_link(token)


def key() -> str | None:
    """None if the cookie does not reach the server, so that a saved study would never be found again."""
    return st.session_state.get(BROWSER_KEY)


def is_of_account() -> bool:
    root, own = studies_folder(), key()
    return root is not None and own is not None and keys.is_admitted(root, own)


def use_link(link: str) -> None:
    """The link that `rock` printed, or its key alone."""
    root, own = studies_folder(), key() or keys.new_key()
    try:
        if root and keys.admit(root, own, link.rpartition(f"{keys.TOKEN}=")[2].strip()):
            st.session_state.update({BROWSER_KEY: own, _STEP: _REPLACE})
        elif not is_of_account():
            raise RockError(
                "This link does not open the studies of the account that runs ROCK. It is cut off, "
                "or no longer valid. Use the link that rock printed when it started."
            )
    except RockError as error:
        st.session_state[_PROBLEM] = str(error)


def link_problem() -> str | None:
    """Why the last link was refused. It is told once."""
    return st.session_state.pop(_PROBLEM, None)


def keep_key() -> None:
    """In a cookie and never in the address, so that no shared link gives it away."""
    if own := key():
        arguments = json.dumps([COOKIE, own, st.session_state.get(_STEP, _RENEW), _RELOADED])
        with st.container(key="unseen-cookie"):
            st.html(_KEEP_KEY % arguments, unsafe_allow_javascript=True)


def is_reloading() -> bool:
    return st.session_state.get(_STEP) == _CHECK


def _is_direct() -> bool:
    """Whether no proxy can stand in the way. It only spares a reload, and grants nothing."""
    if st.context.url is None:
        return True
    address = urlsplit(st.context.url)
    return address.hostname in LOCAL_NAMES and address.port == st.get_option("server.port")
