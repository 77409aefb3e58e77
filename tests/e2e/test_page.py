"""The page at /, in headless Chromium."""

import gzip
import re

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness.browser import Browser, behind_prefix
from harness.http_client import HttpClient
from harness.limits_site import LimitsSite
from harness.waiting import wait_until

MARKUP = "<img src=x onerror=document.title='broken'>"


@pytest.fixture(scope="module")
def chromium():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.complaints() == []


@pytest.fixture
def page(browser, replay):
    return browser.open(replay.http.address)


@pytest.fixture
def full_site(start_daemon, tmp_path):
    site = LimitsSite(tmp_path / "site")
    return start_daemon("--replay", site.folder, "--interval", "1h").wait_ready().wait_tried()


@pytest.fixture
def full_page(full_site, browser):
    return browser.open(full_site.http.address)


def as_shown(page, time):
    return page.run("return new Date(arguments[0]).toLocaleString([], {dateStyle: 'medium', timeStyle: 'short'})", time)


def test_the_figures(page):
    page.wait_text("#summary", "13 of 82 GPUs idle")
    page.wait_text("#age", "Read from Slurm")
    assert page.texts(".legend li")[:2] == ["13 idle", "35 allocated"]
    assert ["a100", "", "9 / 56", "5"] in page.rows("#models")
    assert page.rows("#partitions")[0][1:5] == ["a100", "", "9 / 56", "148"]
    states = page.find("#partitions .bar").get_attribute("aria-label")
    assert states == "9 idle, 19 allocated, 8 reserved, 20 unavailable"
    assert page.rows("#users")[:2] == [["ben", "", "16", "2", "18", "0"], ["ana", "", "9", "0", "24", "8"]]
    page.find(".node")
    assert [len(page.texts(f".map .cell{state}")) for state in ("", ".idle")] == [82, 13]
    assert page.texts("#banner") == page.texts("#warnings") == [""]


def test_a_partition_narrows_the_page(page):
    page.find("#partition [value=research]")
    Select(page.find("#partition")).select_by_value("research")
    page.wait_text("#summary", "72% in use: 26 of 36 usable")
    wait_until(lambda: len(page.texts(".node")) == 9, "the nodes of research")


def test_the_fit_form_says_how_a_job_starts(full_page):
    full_page.fill("#fit-form", gpus="4", cpus="8", memory="200 G", hours="1.5", user="ana", constraint="ib&nvlink")
    full_page.wait_text("#fit .verdict.yes", "It fits now")
    research, scavenge = full_page.rows("#fit .offers")[:2]
    assert research == [
        "research",
        "a100-07",
        "1",
        "in a reservation",
        "sbatch --partition=research --reservation=paper --gres=gpu:a100:4 '--constraint=ib&nvlink'"
        " --cpus-per-task=8 --mem=200G --time=1:30:00",
    ]
    assert scavenge[3] == "in a reservation, can be preempted"
    assert full_page.texts("#fit .later, #fit .notes") == []
    full_page.fill("#fit-form", user="ben", account="nlp", qos="long")
    assert "--qos=long" in full_page.wait_text("#fit .offers tr", "by preemption")
    full_page.fill("#fit-form", memory="plenty")
    full_page.wait_text("#fit .error", "memory: 'plenty'")
    assert full_page.texts("#fit code") == []


def test_the_fit_form_says_when_or_why_never(full_page, full_site):
    full_page.fill("#fit-form", gpus="4", hours="2", user="dev")
    verdict = full_page.wait_text("#fit .verdict:not(.yes, .never)", "You hold 8 of the 10 GPUs")
    end = as_shown(full_page, full_site.http.job("5")["expected_end_time"])
    assert f"Job 5 ends by {end}." in verdict
    assert full_page.rows("#fit .later")[0][:2] == ["research", end]
    assert full_page.texts("#fit .offers th")[0] == "Nearest fit"
    assert re.search(r"--gres=gpu:(\w+:)?2 ", full_page.texts("#fit .offers code")[0])

    full_page.fill("#fit-form", gpus="16", user="ana")
    full_page.wait_text("#fit .verdict.never", "It will never fit. In partition research, no node has more than 8 GPUs")
    assert "In partition vision, no node has more than 4 GPUs." in full_page.texts("#fit .blockers li")
    assert full_page.texts("#fit .later") == []


def test_the_fit_form_says_what_was_not_checked(full_page, full_site):
    full_page.fill("#fit-form", gpus="1")
    full_page.find("#fit .unchecked li")
    assert full_page.texts("#fit .unchecked li") == full_site.http.call("FindCapacity", gpus=1)["unchecked"]


def test_a_job_has_its_advice_or_its_latest_end(full_page, full_site):
    full_page.fill("#job-form", text="12")
    assert full_page.wait_text("#job .advice code", "scontrol") == "scontrol update JobId=12 QOS=long"
    end = as_shown(full_page, full_site.http.job("2")["expected_end_time"])
    assert f"Job 2 ends by {end}." in full_page.texts("#job .verdict")[0]

    full_page.fill("#job-form", text="6")
    full_page.wait_text("#job h3", "Job 6 ")
    facts = dict(zip(full_page.texts("#job dt"), full_page.texts("#job dd")))
    assert facts["Ends by"] == as_shown(full_page, full_site.http.job("6")["expected_end_time"])
    assert (facts["Preemptible"], full_page.texts("#job .advice")) == ("yes", [])


def test_the_job_search(page, replay):
    page.fill("#job-form", text="sweep")
    wait_until(lambda: {row[1] for row in page.rows("#jobs")} == {"sweep"}, "jobs by name")
    page.find("#users [value=ana]").click()
    wait_until(lambda: {row[2] for row in page.rows("#jobs")} == {"ana"}, "jobs by user")
    page.find("#jobs [value='26']").click()
    job = replay.http.job("26")
    start = job["expected_start_time"]
    page.wait_text("#job", job["explanation"].replace(start, as_shown(page, start)))
    page.fill("#job-form", text="17+1")
    page.wait_text("#job h3", "Job 17+1 reader-0")
    page.fill("#job-form", text="999")
    page.wait_text("#job .error", "999")


def test_markup_from_users_stays_text(browser, slurm, monitor):
    slurm.set_job("5", NAME=MARKUP, COMMAND=MARKUP)
    slurm.update("sinfo.txt", {"NODELIST": "a100-05"}, REASON=MARKUP)
    page = browser.open(monitor().wait_ready().http.address)
    assert ["5", MARKUP] in [row[:2] for row in page.rows("#jobs")]
    page.fill("#job-form", text="5")
    page.wait_text("#job h3", MARKUP)
    page.wait_text("#job dd", MARKUP)
    page.find(".node[value=a100-05]").click()
    page.wait_text("#nodes dd", MARKUP)
    assert page.texts("main img") == []
    assert page.driver.title == "lab · slurmlens"


def test_the_banner_shows_stale_data_and_an_unreachable_daemon(browser, slurm, monitor):
    daemon = monitor().wait_ready()
    page = browser.open(daemon.http.address)
    page.wait_text("#summary", "13 of 82")
    slurm.fail()
    assert "Unable to contact slurm controller" in page.wait_text("#banner p", "nodes is stale")
    assert page.find("#banner").is_displayed()
    page.wait_text("#warnings", "Warning: ")
    page.wait_text("#summary", "13 of 82")
    slurm.recover()
    wait_until(lambda: not page.find("#banner").is_displayed(), "the banner to go")
    daemon.stop()
    page.wait_text("#banner", "The daemon is unreachable")


def test_withdrawn_data_is_a_message_and_not_zeros(browser, slurm, monitor):
    page = browser.open(monitor("--max-age", "1s").wait_ready().http.address)
    page.wait_text("#summary", "13 of 82")
    slurm.fail()
    page.wait_text("#banner", "nodes is too old to show")
    for section in ("summary", "partitions", "models", "users", "nodes", "jobs"):
        page.find(f"#{section} > .error:only-child")
    slurm.recover()
    page.wait_text("#summary", "13 of 82")


def test_private_jobs_leave_the_other_sections_working(browser, slurm, monitor):
    [line] = [line for line in slurm.read("scontrol-config.txt").splitlines() if "PrivateData" in line]
    slurm.replace("scontrol-config.txt", line, line.replace("none", "jobs"))
    daemon = monitor().wait_ready()
    page = browser.open(daemon.http.address)
    page.wait_text("#jobs .error", daemon.http.error("ListJobs").message)
    page.wait_text("#users .error", daemon.http.error("ListUsers").message)
    page.wait_text("#summary", "13 of 82")


def test_a_refresh_keeps_focus_scroll_and_input(browser, slurm, monitor):
    page = browser.open(monitor().wait_ready().http.address)
    page.find("#fit-form [name=memory]").send_keys("20")
    page.run("arguments[0].focus()", page.find("#jobs [value='26']"))
    scroll = "return [scrollY, document.getElementById('jobs').scrollTop]"
    assert all(page.run(scroll))
    slurm.set_job("5", STATE="COMPLETED")
    wait_until(lambda: page.rows("#jobs")[0][0] == "6", "job 5 to leave the list")
    assert page.focused().text == "26"
    assert all(page.run(scroll))
    assert page.find("#fit-form [name=memory]").get_attribute("value") == "20"


def test_the_map_works_by_keyboard(page):
    page.find(".node")
    page.find("#node-form input").send_keys("h100")
    page.press(Keys.TAB, Keys.TAB, Keys.ARROW_RIGHT, Keys.ENTER)
    assert page.focused().accessible_name.startswith("h100-02. h100: 1 idle, 3 allocated. 28 CPUs")
    assert page.texts("#nodes h3") == ["h100-02"]


def test_ten_thousand_nodes_are_drawn_a_page_at_a_time(browser, slurm, start_daemon):
    with slurm.records("sinfo.txt") as records:
        records[:] = [records[0] | {"NODELIST": f"n{number}"} for number in range(10_000)]
    page = browser.open(start_daemon("--replay", slurm.folder).wait_ready().http.address)
    page.wait_text("#summary", "40,000 of 80,000 GPUs idle")
    page.wait_text(".pager", "1–120 of 10,000 nodes")
    page.find(".pager [value='1']").click()
    assert page.texts(".node strong") == [f"n{number}" for number in range(120, 240)]
    page.find("#node-form input").send_keys("n9999")
    assert page.texts(".node strong") == ["n9999"]


def test_dark_and_narrow(page):
    page.fill("#fit-form", gpus="8")
    page.find("#fit code")
    background = "return getComputedStyle(document.body).backgroundColor"
    light = page.run(background)
    page.emulate("dark", width=375)
    for section in ("#partitions", "#users", "#jobs"):
        page.rows(section)
    assert page.run(background) != light
    assert page.run("return document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("path", ["/tools/slurm/", "/tools/slurm"])
def test_behind_a_path_prefix(browser, replay, path):
    with behind_prefix("/tools/slurm", replay.http) as address:
        browser.open(address, path).wait_text("#summary", "13 of 82")
        assert browser.driver.current_url == f"http://{address}/tools/slurm/"


@pytest.mark.parametrize("path", ["/", "/web/main.js", "/web/style.css", "/openapi.json"])
def test_files_are_cached_compressed_and_confined(replay, path):
    plain = replay.http.request(path)
    policy = plain.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    assert gzip.decompress(replay.http.request(path, {"Accept-Encoding": "gzip"}).body) == plain.body
    assert replay.http.request(path, {"If-None-Match": plain.headers["ETag"]}).status == 304


def test_a_metrics_address_serves_no_page(monitor):
    client = HttpClient(monitor("--metrics", "127.0.0.1:0").addresses("metrics")[0])
    assert [client.request(path).status for path in ("/", "/web/main.js", "/openapi.json")] == [404] * 3
