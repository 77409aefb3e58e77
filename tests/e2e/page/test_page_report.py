"""The report, a user's GPU-hours and share, and the events on the page."""

import time
from datetime import date, datetime, timedelta

import pytest

from harness.cli import Cli
from harness.daemon import Daemon
from harness.events import read_all, wait_for
from harness.fake_slurm import FakeSlurm
from harness.waiting import wait_until

# An account, the days before today, the hours from noon on, and how the run ended. Each has two GPUs.
RUNS = [("nlp", 5, 10, "COMPLETED"), ("nlp", 2, 4, "FAILED"), ('=1+"2"', 2, 1, "TIMEOUT"), ("007", 3, 2, "COMPLETED")]


def day(before):
    return (date.today() - timedelta(before)).isoformat()


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """A daemon whose history has only RUNS, and the address of their report."""
    slurm = FakeSlurm(tmp_path_factory.mktemp("week") / "slurm")
    slurm.move_to_present()
    for number, (account, before, hours, state) in enumerate(RUNS):
        start = int(time.mktime(datetime.fromisoformat(f"{day(before)}T12:00").timetuple()))
        times = {"Submit": str(start - 60), "Start": str(start), "End": str(start + 3600 * hours)}
        slurm.add_accounted(str(900 + number), like="5", AllocTRES="gres/gpu=2,node=1", Account=account, State=state, **times)
    address = f"report?since={day(6)}&until={day(2)}"
    with Daemon("--slurm-bin", slurm.folder, "--interval", "200ms", "--history", "8d") as daemon:
        since = (datetime.now().astimezone() - timedelta(7)).isoformat()
        wait_until(
            lambda: datetime.fromisoformat(daemon.wait_ready().http.call("GetReport")["covered_since"]) < datetime.fromisoformat(since),
            "the past",
            pause=0.1,
        )
        yield daemon, address


def heights(page, section):
    script = "return [...document.querySelectorAll(arguments[0])].map(one => parseFloat(one.style.height))"
    return page.run(script, f"{section} .stack")


def test_the_report_draws_each_day_by_outcome_use_and_group(browser, week):
    page = browser.view(*week)
    assert page.texts("#totals .figures p")[0] == "34 GPU-hours of 4 jobs"
    assert page.texts("#by-outcome .legend li") == ["24 succeeded", "8 failed", "2 timed out"]
    assert page.texts("#by-use .legend li") == ["34 unmeasured"]
    assert page.texts("#by-group .legend li") == ["28 nlp", "4 007", '2 =1+"2"']
    assert heights(page, "#by-outcome") == heights(page, "#by-use") == heights(page, "#by-group") == [0, 100, 0, 20, 50]
    assert page.texts("#by-outcome .names span") == [day(6), day(4), day(2)] and page.texts("#by-use .scale span") == ["20", "10", "0"]
    assert page.find("#by-group .columns > :last-child").get_attribute("title") == f'{day(2)}: 10 GPU-hours\n8 nlp, 2 =1+"2"'
    page.follow("#groups", "nlp").wait_text("#totals .figures", "28 GPU-hours of 2 jobs")
    page.choose("group_by", "day")
    page.wait_column("#groups", "GPU-hours", ["20", "8"])


@pytest.mark.parametrize("by", ["account", "day"])
def test_the_download_is_the_clients_csv(browser, week, tmp_path, by):
    browser.cdp("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    browser.view(*week).follow("#groups", f"Download CSV by {by}")
    wanted, file = (
        Cli(week[0]).output("report", "--csv", "--by", by, "--since", day(6), "--until", day(1)),
        tmp_path / f"gpu-hours-by-{by}.csv",
    )
    assert wait_until(lambda: file.exists() and file.read_text(), "the file") == wanted and wanted.count("\n") == 4
    assert by == "day" or '\n"\'=1+""2""",' in wanted


def test_a_period_without_runs_or_a_bad_one_says_so(browser, week):
    assert browser.view(week[0], f"report?since={day(4)}&until={day(4)}").texts("#groups p") == ["No job held a GPU."]
    assert browser.view(week[0], "report?since=soon").texts("#totals .error")[0].startswith("“From”: 'soon'")


def test_a_daemon_without_a_history_shows_no_zeros(browser, monitor):
    daemon = monitor("--history", "0").wait_ready()
    for address, section in (("", "#failing"), ("report", "#totals"), ("users/ana", "#waste")):
        browser.view(daemon, address).wait_text(f"{section} .error", "this daemon keeps no runs, as it has --history 0")


def test_a_users_view_has_their_waste_and_fair_share(browser, measured):
    page, api = browser.view(measured, "users/ben"), measured.http
    lost = [key.replace("_", " ") for key, hours in api.call("GetReport", users=["ben"])["total"]["by_outcome"].items() if hours]
    assert "timed out" in lost and page.texts("#waste .figures + .split bdi") == lost
    own = api.call("ListFairShares", user="ben")["shares"][-1]
    assert page.column("#shares", "Of") == ["Account nlp", "benin nlp"] and page.column("#shares", "Factor")[-1] == f"{own['factor']:.2f}"


def test_events_come_latest_first_and_page_back(browser, measured):
    wait_for(measured.http, "job_requeued 13")
    page = browser.view(measured, "events")

    def shows(first, end):
        latest_first = [event["message"] for event in reversed(read_all(measured.http)[0])]
        return page.column("#events", "What happened") == latest_first[first:end]

    wait_until(lambda: shows(0, 50), "the latest events", pause=0.1)
    page.follow("#events", "Earlier")
    wait_until(lambda: shows(50, 100), "the earlier events", pause=0.1)
    page.choose("kinds", "job_requeued")
    page.wait_column("#events", "Of", ["13"])
    page.follow("#events", "13").wait_text("#title", "Job 13 moved")


def test_a_new_event_appears_by_itself(browser, slurm, monitor):
    slurm.move_to_present()
    page = browser.view(monitor().wait_ready(), "events?user=ana&kinds=job_ended")
    slurm.end_job("5", "FAILED", "3:0")
    wait_until(lambda: "Job 5 (typed) ended as FAILED: exit code 3." in page.column("#events", "What happened"), "the event")
