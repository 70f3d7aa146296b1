"""On its default address the dashboard answers only to this computer's names, and to those it is given."""

import socket
import sys

from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rock._cli import main
from tests.browser.driver import dashboard_server

NAMES = ["127.0.0.1", "localhost", "[::1]", "rock.example", "other.example"]


def answered(*options):
    """Every connection goes to the test's own server. Only the Host header differs."""
    names = []
    with dashboard_server((sys.executable, "-m", "rock", *options)) as (address, _):
        port = int(address.rpartition(":")[2])
        for name in NAMES:
            with socket.create_connection(("127.0.0.1", port)) as line:
                try:
                    with connect(f"ws://{name}:{port}/_stcore/stream", sock=line, open_timeout=90):
                        names.append(name)
                except InvalidStatus:
                    continue
    return names


def test_by_default_only_local_names_are_answered():
    assert answered() == NAMES[:3]


def test_a_proxy_s_name_can_be_added():
    assert answered("--allow-host", "rock.example") == NAMES[:4]


def test_an_address_in_place_of_a_name_is_refused(capsys):
    assert main(["--allow-host", "https://rock.example"]) == 2
    assert "a name alone" in capsys.readouterr().err
