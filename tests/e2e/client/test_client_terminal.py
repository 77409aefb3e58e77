"""The client on a pseudo-terminal."""

import re
import time

import pytest

from harness.cli import COLOUR, Cli, cells
from harness.waiting import wait_until

ENTER, LEAVE, HOME = "\x1b[?1049h", "\x1b[?1049l", "\x1b[H"
VIEWS = ["-u ana", "-u dev --all", "gpus -v", "jobs -t all", "job 14", "job 26", "partitions", "status", "nodes a100-04"]


@pytest.fixture
def cli(replay):
    return Cli(replay.wait_tried())


def read_once(monitor):
    """On a busy machine, a short interval would put a warning of stale data on the screen."""
    return Cli(monitor("--interval", "1h").wait_ready())


def test_colour_unless_it_is_turned_off(cli):
    coloured = cli.screen("gpus", columns=140)
    assert "\x1b[32m" in coloured
    assert COLOUR.sub("", coloured) == cli.output("gpus")
    assert cli.screen("gpus", columns=140, NO_COLOR="1") == cli.output("gpus")
    assert "\x1b" not in cli.screen("gpus", TERM="dumb")


def test_bars_follow_the_locale(cli):
    assert "█" in cli.screen("-u", "ana")
    assert cli.screen("-u", "ana", LANG="C").isascii()


@pytest.mark.parametrize("columns", [60, 80, 140])
@pytest.mark.parametrize("view", VIEWS)
def test_views_fit(cli, view, columns):
    lines = cli.screen(*view.split(), columns=columns).splitlines()
    assert len(lines) > 5 and max(map(cells, lines)) <= columns


def test_what_matters_most_stays_whole_at_80_columns(cli):
    assert re.search(r"^27_\[1-100:3\] .* PD ", cli.screen("jobs", NO_COLOR="1"), re.MULTILINE)
    assert "4/8 a100 " in cli.screen("-u", "ana", "--all", NO_COLOR="1")
    assert "MODELS" in cli.screen("partitions")


@pytest.mark.parametrize("columns", [80, 140])
def test_wide_characters_keep_columns_aligned(slurm, monitor, columns):
    names = ["学習ジョブ" * 9, "x学習" * 15, "cafe\u0301", "🚀run", "plain"]
    for number, name in enumerate(names):
        slurm.add_jobs(str(100 + number), like="7", NAME=name, USER="eve")
    rows = read_once(monitor).screen("jobs", "-u", "eve", columns=columns).splitlines()[1:]
    assert "学習" in rows[0] and "🚀run" in rows[3] and max(map(cells, rows)) <= columns
    assert len({cells(row.partition("11 a100")[0]) for row in rows}) == 1


@pytest.mark.parametrize("view", ["jobs", "job 7", "jobs --json"])
def test_control_characters_never_arrive(slurm, monitor, view):
    slurm.set_job("7", NAME="mark\x1b[2J\x07\x08\t\n\x7f\u009b31m", WORK_DIR="/a\x1b]0;b\x07")
    text = read_once(monitor).screen(*view.split(), columns=200, NO_COLOR="1")
    assert re.search(r"mark\S+31m", text) and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", text)


def test_only_long_output_is_paged(cli):
    pager = "sed s/^/paged:/"
    assert cli.screen("jobs", rows=10, PAGER=pager).startswith("paged:")
    assert "paged:" not in cli.screen("jobs", rows=100, PAGER=pager)


@pytest.mark.parametrize("pager", ["NONE", "", "no-such-pager"])
def test_without_a_pager_all_is_printed(cli, pager):
    assert cli.screen("gpus", "-v", rows=5, PAGER=pager).endswith(cli.screen("gpus", "-v"))


def test_the_default_pager_is_less(cli):
    with cli.terminal("gpus", "-v", rows=5) as terminal:
        terminal.expect("\x1b[1mMODEL")
        assert "RUNNING_GPUS" not in terminal.text
        terminal.press("G")
        terminal.expect("(END)")
        terminal.press("q")
        assert terminal.finish() == 0


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_a_watch_redraws_in_place_and_restores_the_terminal(slurm, monitor, key):
    with Cli(monitor().wait_ready()).terminal("jobs", "--watch", "0.1", columns=140) as terminal:
        terminal.expect("JOBID")
        assert not terminal.echoes()
        slurm.set_job("7", NAME="renamed")
        terminal.expect("renamed")
        terminal.press(key)
        assert terminal.finish() == 0 and terminal.echoes()
        text = terminal.text
    assert text.startswith(ENTER) and text.endswith(LEAVE) and text.count(HOME) >= 2
    assert "\x1b[2J" not in text and HOME + "\x1b[J" not in text  # Either would flicker.


def test_a_watch_follows_the_size_of_the_terminal(cli):
    with cli.terminal("jobs", "--watch", "1h") as terminal:
        terminal.expect("JOBID")
        terminal.resize(70, 8)
        terminal.expect("more lines)")
        frame = re.sub(r"\x1b\[[KJ]", "", terminal.text.rpartition(HOME)[2]).splitlines()
    assert len(frame) == 8 and max(map(cells, frame)) <= 70


def test_a_watch_scrolls_under_its_header(cli):
    def shows(terminal, key, wanted):
        terminal.press(key)

        def rows():
            frame = re.sub(r"\x1b\[[KJ]", "", terminal.text.rpartition(HOME)[2]).splitlines()
            return [line.split()[0] for line in frame[1:-1]] if "scroll" in frame[-1] else None

        wait_until(lambda: rows() == ["JOBID", *wanted], f"the rows {wanted} after {key!r}")

    ids = cli.output("jobs", "--noheader", "-o", "%i").split()
    with cli.terminal("jobs", "--watch", "0.1", "-o", "%.20i x", rows=6, NO_COLOR="1") as terminal:
        terminal.expect("more lines)")
        for key, first in (("", 0), ("\x1b[B", 1), (" ", 4), ("k", 3), ("G", len(ids) - 3), ("j", len(ids) - 3), ("g", 0)):
            shows(terminal, key, [job[:20] for job in ids[first : first + 3]])


def test_the_history_keeps_its_figures_at_80_columns(slurm, monitor):
    slurm.move_to_present()
    start = {"START_TIME": str(int(time.time()) - 100_000), "END_TIME": str(int(time.time()) - 1000), "USER": "bartholomew"}
    slurm.add_jobs("12345678", like="7", STATE="OUT_OF_MEMORY", **start)
    slurm.add_jobs("12345679", like="7", STATE="COMPLETED", **start)
    lines = read_once(monitor).screen("history", "-u", "bartholomew", NO_COLOR="1").splitlines()
    assert [line.split()[-1] for line in lines[1:4]] == ["302.50", "302.50", "memory."]
    assert len(lines) == 5 and lines[4].startswith("Whole since") and max(map(cells, lines)) <= 80


def test_reasons_are_readable_at_80_columns(slurm, monitor):
    reason = "ReqNodeNotAvail, Reserved for maintenance until the new switches are in"
    slurm.set_job("26", REASON=reason)
    cli = read_once(monitor)
    assert f"({reason})" in " ".join(cli.screen("jobs", NO_COLOR="1").split())
    assert 'drain: Xid 79 | "fell off" the bus' in cli.screen("-u", "ana", "--all", NO_COLOR="1")


def test_a_watch_shows_an_outage_and_outlasts_it(slurm, monitor, tmp_path):
    address = f"unix:{tmp_path}/grpc"
    daemon = monitor(grpc=address).wait_ready()
    with Cli(address).terminal("gpus", "--watch", "0.1") as terminal:
        terminal.expect("Total used")
        slurm.fail()
        terminal.expect("the data is stale")
        daemon.stop()
        terminal.expect("no daemon answers")
        slurm.recover()
        monitor(grpc=address)
        terminal.expect("Total used")
