"""Opens the dashboard."""

import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from argparse import ArgumentParser, Namespace

from rock._base.checks import check_integer
from rock._base.errors import RockError
from rock._base.paths import APP_ROOT, LOCAL_NAMES, NO_SAVE_VARIABLE, studies_folder
from rock._cli.terminal import tell

_EVERY_NETWORK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_POLL_SECONDS = 0.1


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("dashboard options").add_argument
    add("--port", type=int, help="default: 8501, or the next free one")
    add("--address", default="127.0.0.1", help="default: 127.0.0.1, which only this computer can reach")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a host name under which visitors reach it, as behind a proxy; may be repeated",
    )
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--no-save", action="store_true", help="keep no study on disk")


def run(arguments: Namespace) -> None:
    if arguments.no_save:
        os.environ[NO_SAVE_VARIABLE] = "1"
    # Streamlit's own link would lack the key. The other settings are in .streamlit/config.toml.
    options = ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    options += [f"--server.address={arguments.address}"]
    options += [f"--server.allowedHosts={host}" for host in _allowed_hosts(arguments)]
    if arguments.port is not None:
        options.append(f"--server.port={check_integer('--port', arguments.port, 1, 65535)}")
    if not arguments.address.startswith("unix://"):
        threading.Thread(target=_announce, args=(arguments, _account_key()), daemon=True).start()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")  # As `python -m streamlit`.


def _allowed_hosts(arguments: Namespace) -> list[str]:
    """With none, the configuration's hold. A network may know this computer by any name."""
    for name in arguments.allow_host:
        if not name or "/" in name or name.count(":") == 1:
            raise RockError(f"--allow-host takes a name alone, such as rock.example.org, and not {name!r}.")
    if arguments.allow_host:
        return [*LOCAL_NAMES, *_hosts_for_visitors(arguments.address), *arguments.allow_host]
    return [] if arguments.address in LOCAL_NAMES else ["*"]


def _account_key() -> str | None:
    from rock._study import keys

    try:
        return keys.make_account_key(root) if (root := studies_folder()) else None
    except RockError as error:
        tell(f"rock: {error}")
        return None


def _announce(arguments: Namespace, key: str | None) -> None:
    from rock._study import keys

    port = _port_once_listening()
    own = _url(_EVERY_NETWORK.get(arguments.address, arguments.address), port)
    lines = ["ROCK is running. Stop it with Ctrl+C.", ""]
    if key:
        lines.append("Your link opens your studies in any browser, so keep it to yourself:")
    lines.append(f"  {own}?{keys.TOKEN}={key}" if key else f"  {own}")
    if hosts := _hosts_for_visitors(arguments.address):
        lines += ["", "Visitors open:", *(f"  {_url(host, port)}" for host in hosts)]
    print("\n".join(lines), flush=True)
    if not arguments.no_browser:
        webbrowser.open(f"{own}?{keys.TOKEN}={keys.new_ticket()}" if key else own)


def _port_once_listening() -> int:
    """Streamlit moves on from a port that is in use, and the key must not go to whoever has that one."""
    import psutil
    import streamlit as st

    while True:
        time.sleep(_POLL_SECONDS)
        sockets = psutil.Process().net_connections("tcp")
        ports = {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
        if ports and (port := st.get_option("server.port")) in ports:
            return port


def _hosts_for_visitors(address: str) -> list[str]:
    import psutil

    if address not in _EVERY_NETWORK:
        return [] if address in LOCAL_NAMES else [address]
    own = (each for network in psutil.net_if_addrs().values() for each in network)
    return [each.address for each in own if each.family == socket.AF_INET and each.address not in LOCAL_NAMES]


def _url(host: str, port: int) -> str:
    import streamlit as st

    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/{base}{'/' if base else ''}"
