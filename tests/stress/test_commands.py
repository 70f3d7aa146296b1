"""A command under stress ends in one message, and leaves nothing behind."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from rock._base import memory
from rock._base.paths import APP_ROOT, DATASETS
from rock._base.progress import report
from rock._cli import main, terminal

VOTES = str(DATASETS / "votes.csv")
HUGE = "9" * 23
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and limits")


def command(*arguments, before="", **options):
    script = f"import sys\n{before}\nfrom rock._cli import main\nsys.exit(main())"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": APP_ROOT} | options
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], **options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sweep", VOTES, "-k", f"1:{HUGE}"], "-k"),
        (["sweep", VOTES, "-k", f"{HUGE}:{HUGE}", "--theta", "0.5"], "435 rows"),
        (["sweep", VOTES, "--theta", "0:1:1e-300"], "theta"),
        (["cluster", VOTES, "-k", HUGE], "435 rows"),
        (["cluster", VOTES, "-k", "20000", "--theta", "0.5"], "435 rows"),
        (["inspect", "no\x1b[2Jfile"], r"no\x1b[2Jfile"),
        (["inspect", VOTES, "--no\x1b[2Jflag"], r"no\x1b[2Jflag"),
        (["inspect", "x" * 100_000], "Could not open"),
        (["inspect", VOTES, "--separator", "x" * 100_000], "separator"),
        (["inspect", VOTES, "--bins", "x" * 100_000], "--bins"),
        (["cluster", VOTES, "-o", "x" * 100_000], "name"),
    ],
    ids=range(11),
)
def test_one_short_message_that_a_terminal_does_not_obey(capsys, arguments, cause):
    try:
        status = main(arguments)
    except SystemExit as stop:
        status = stop.code
    message = capsys.readouterr().err.splitlines()[-1]
    assert (status, message[:6]) == (2, "rock: ")
    assert cause in message
    assert message.isprintable()
    assert len(message) < 1_000


@on_linux
def test_a_files_name_is_printed_without_its_escapes(tmp_path, capsys):
    (path := tmp_path / "a\x1b[2J.csv").write_bytes(Path(VOTES).read_bytes())
    assert main(["inspect", str(path)]) == main(["cluster", str(path), "--theta", "0.7"]) == 0
    assert "\x1b" not in "".join(capsys.readouterr())


def test_letters_that_the_output_lacks_are_escaped(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("zvíře,b\n" + "kočka,x\npes,y\n" * 5, "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(out := io.BytesIO(), "cp1252"))
    assert main(["inspect", str(path)]) == 0
    assert rb"ko\u010dka" in out.getvalue()


@on_linux
@pytest.mark.parametrize("arguments", [["inspect", VOTES], ["--help"]])
@pytest.mark.slow
def test_a_full_output(arguments):
    with Path("/dev/full").open("w") as full:
        process = command(*arguments, stdout=full, env=os.environ | {"PYTHONUNBUFFERED": ""})
        assert process.communicate()[1].decode().startswith("rock: Could not write the output: No space")
    assert process.returncode == 2


@on_linux
@pytest.mark.slow
def test_a_workbook_on_a_full_disk(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    assert main(["cluster", VOTES, "--theta", "0.7"]) == 0  # The kernels' cache is written before the limit.
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    process = command(
        "cluster", VOTES, "--theta", 0.7, "-o", tmp_path / "a.xlsx", before=limit, env=environment
    )
    lines = process.communicate()[1].decode().splitlines()
    assert (process.returncode, len(lines)) == (2, 1), lines
    assert "Nothing was saved" in lines[0]
    assert list(tmp_path.iterdir()) == []


@on_linux
@pytest.mark.slow
def test_a_closed_terminal_leaves_no_draft(tmp_path):
    slow = f"""
import signal, time
from rock._base.files import whole_file
from rock._cli import inspect
signal.signal(signal.SIGHUP, signal.SIG_DFL)
def run(_):
    with whole_file({str(tmp_path / "out")!r}):
        print(flush=True)
        time.sleep(60)
inspect.run = run
"""
    terminal_end, program_end = os.openpty()
    with command("inspect", VOTES, before=slow, stderr=program_end) as process:
        process.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 1
        os.close(program_end)
        os.close(terminal_end)
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


def test_the_bar_is_drawn_while_the_work_is_silent_and_after_a_full_stage(monkeypatch):
    drawn = threading.Semaphore(0)

    class Screen(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "Second" in text:
                drawn.release()

    monkeypatch.setattr(sys, "stderr", Screen())
    monkeypatch.setattr(terminal, "_QUIET_UNTIL", 0)
    with terminal.progress_bar(kernels=False):
        report("First", 0.99)
        time.sleep(0.3)
        report("Second", 0)
        assert all(drawn.acquire(timeout=20) for _ in range(2))


@pytest.mark.parametrize(
    ("own", "folder", "files"),
    [
        ("0::/pod/app", "pod", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/unseen",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_the_guards_see_a_containers_limit(tmp_path, monkeypatch, own, folder, files):
    (group := tmp_path / folder / "app").mkdir(parents=True)
    (group / "memory.max").write_text("max\n")
    for name, text in (
        (files[0], 100_000_000),
        (files[1], 70_000_000),
        ("memory.stat", f"{files[2]} 20000000"),
    ):
        (group.parent / name).write_text(f"{text}\n")
    (tmp_path / "own").write_text(f"3:cpu:/\n{own}\n")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    assert memory.usable_bytes() == 40_000_000
    with pytest.raises(ValueError, match="Cluster a sample"):
        memory.check_pairs_fit(10_000, 4, "Merging")
