"""The program behind ./dev backtest."""

import random
import subprocess

import pytest

from harness.paths import BIN_DIR

pytestmark = pytest.mark.native
PROGRAM = BIN_DIR.parent / "tools/backtest"
HEADER = "submit,wait,run,limit,nodes\n"
SMALL = HEADER + "0,0,100,1000,2\n10,90,50,500,2\n20,130,10,60,1\n30,0,5,60,3\n"


@pytest.fixture
def backtest(tmp_path):
    if not PROGRAM.exists():
        pytest.skip("the packages have no backtest")

    def run(trace, nodes=2):
        (tmp_path / "trace.csv").write_bytes(trace.encode())
        return subprocess.run([PROGRAM, "--nodes", str(nodes), tmp_path / "trace.csv"], capture_output=True, text=True)

    return run


def one_node(count, seed=1):
    """Jobs that use about a fifth of their limit, in the order of their submission."""
    draw, jobs, now, free = random.Random(seed), [], 0, 0
    for _ in range(count):
        now += draw.randint(1, 1500)
        run = draw.randint(500, 900)
        jobs.append([now, max(free - now, 0), run, 3600, 1])
        free = max(free, now) + run
    return jobs


def as_csv(jobs):
    return HEADER + "".join(",".join(map(str, job)) + "\n" for job in jobs)


def test_the_plan_is_backfill_from_time_limits_and_a_job_too_large_has_none(backtest):
    assert backtest(SMALL).stdout == "planned,likely,latest\n0,0,0\n990,990,990\n1480,1480,1480\n,,\n"
    assert backtest(SMALL, nodes=3).stdout.splitlines()[3] == "0,0,0"


def test_it_learns_that_jobs_end_early(backtest):
    jobs = one_node(2000)
    rows = [
        [*map(int, line.split(",")), job[1]] for line, job in zip(backtest(as_csv(jobs), nodes=1).stdout.split()[1:], jobs, strict=True)
    ]
    long = [row for row in rows if row[0] > 600]
    planned, likely = (sum(0.5 <= max(row[column], 60) / max(row[3], 60) <= 2 for row in long) / len(long) for column in (0, 1))
    assert planned < 0.1 and likely > 0.75 and 0.87 < sum(row[3] <= row[2] for row in long) / len(long) < 0.93


def test_nothing_that_happens_after_a_submission_changes_its_row(backtest):
    jobs = one_node(300)
    now = jobs[200][0]
    other = [
        [submit, wait + 999 * (submit + wait > now), run + 999 * (submit + wait + run > now), *rest] for submit, wait, run, *rest in jobs
    ]
    first, second = (backtest(as_csv(trace), nodes=1).stdout.split() for trace in (jobs, other))
    assert first[:202] == second[:202] and first != second


def test_rows_keep_the_order_of_the_file(backtest):
    jobs = one_node(100)
    assert backtest(as_csv(jobs[::-1]), nodes=1).stdout.split()[:0:-1] == backtest(as_csv(jobs), nodes=1).stdout.split()[1:]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace(",", ";").upper().rstrip(),
        SMALL.replace(",", "\t") + "\n\t\t\n",
        SMALL.replace(",", ", ").replace("1000", "1000.0"),
        "".join(f'"a, b",{",".join(reversed(line.split(",")))}\n' for line in SMALL.split()),
    ],
)
def test_a_trace_as_a_spreadsheet_saves_it_reads_like_a_clean_one(backtest, saved):
    assert backtest(saved).stdout == backtest(SMALL).stdout


@pytest.mark.parametrize(
    ("trace", "cause"),
    [
        ("", "no header"),
        ("submit,wait,run,nodes\n", "no column limit"),
        (SMALL + "5,-1,1,1,1\n", "line 6: wait: '-1'"),
        (SMALL + "5,1\n", "line 6: run"),
    ],
)
def test_a_bad_trace_is_refused_with_its_cause(backtest, trace, cause):
    result = backtest(trace)
    assert (result.returncode, result.stdout) == (65, "") and cause in result.stderr
