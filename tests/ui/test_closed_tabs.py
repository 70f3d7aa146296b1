import sys
import time

import pytest
from websockets.sync.client import connect

from benchmarks.visitors import run_page
from tests.browser.driver import dashboard_server

# A server with no patience, which leaves a file once a tab's data has been let go.
HASTY_SERVER = """
import pathlib, sys
from rock._cli import main
from rock._ui import memory, state
import pyarrow

assert pyarrow.default_memory_pool().backend_name == "system"  # Its own keeps what was freed.
memory.GRACE_SECONDS, freed = 0, pathlib.Path(sys.argv[1])
state.Visit.let_go = lambda visit: freed.touch()
main(sys.argv[2:])
"""


@pytest.mark.slow
def test_a_tab_s_data_stays_in_memory_while_it_is_open_and_no_longer(tmp_path, monkeypatch):
    freed = tmp_path / "freed"
    monkeypatch.delenv("ARROW_DEFAULT_MEMORY_POOL", raising=False)
    with dashboard_server((sys.executable, "-c", HASTY_SERVER, str(freed))) as (address, _):
        with connect(f"{address.replace('http', 'ws')}/_stcore/stream", proxy=None, open_timeout=90) as tab:
            run_page(tab, "data")
            time.sleep(1)
            assert not freed.exists()
        deadline = time.monotonic() + 90
        while not freed.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert freed.exists()
