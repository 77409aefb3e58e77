"""What each view of the page shows, in headless Chromium."""

import re
import shlex

import pytest
from selenium.webdriver import Keys

from harness.events import wait_for
from harness.waiting import wait_until

MARKUP = "<img src=x onerror=document.title='broken'>"


def test_the_overview(browser, replay):
    page = browser.view(replay)
    page.wait_text("#summary", "13 of 82 GPUs idle")
    page.wait_text("#age", "Read from Slurm")
    assert page.texts(".legend li > span")[:2] == ["13 idle", "35 allocated"]
    assert "4 strandedFree, but the node has no free CPU" in page.find(".legend").text.replace("\n", "")
    assert ["a100", "", "9 / 56", "5"] in page.rows("#models")
    assert page.rows("#partitions")[0][:3] == ["research default", "a1009 / 56h1001 / 8", "148"]
    assert page.find("#partitions .bar").get_attribute("aria-label") == "9 idle, 19 allocated, 8 reserved, 20 unavailable"
    assert page.rows("#users")[0] == ["ben", "", "18", "18", "0"]
    assert page.texts("#banner") == page.texts("#warnings") == [""]


@pytest.mark.parametrize(
    "partition, allocated, last",
    [("", 35, "GPUs that jobs share"), ("research", 26, "Jobs of other partitions on its nodes"), ("closed", 3, "Jobs of other partitions on its nodes")],
)
def test_the_users_gpus_add_up_to_the_allocated(browser, replay, partition, allocated, last):
    page = browser.view(replay, f"?partition={partition}")
    assert f"{allocated} allocated" in page.texts(".legend li > span")
    assert sum(map(int, page.column("#users", "GPUs held"))) == allocated
    assert page.column("#users", "User")[-1] == last


def test_reservations_are_listed_by_their_start(browser, full_site):
    assert browser.view(full_site).column("#reservations", "Reservation") == ["paper now", "firmware maintenance", "course"]


@pytest.mark.parametrize(
    "words, nodes",
    [("drained", ["a100-05"]), ("KERNEL", ["a100-04"]), ("a100-[02-03],h100-01", ["a100-02", "a100-03", "h100-01"]), ("nothing", []),
     ("down,drained", ["a100-05", "a100-06"]), ("a100-01, a100-02", ["a100-01", "a100-02"])],
)
def test_nodes_are_found_by_state_reason_or_hostlist(browser, replay, words, nodes):
    page = browser.view(replay, "nodes")
    assert [len(page.texts(f".map .cell{state}")) for state in ("", ".idle")] == [82, 13]
    page.find("#node-form [name=q]").send_keys(words)
    wait_until(lambda: "q=" in page.address() and page.settle().texts(".node strong") == nodes, "the nodes")


def test_a_partition_that_is_down_has_no_idle_gpu(browser, replay):
    assert len(browser.view(replay, "nodes?q=mixed-01").texts(".map .idle")) == 1
    page = browser.view(replay, "nodes/mixed-01?partition=closed")
    assert page.texts(".map .idle, #node .idle") == [] and len(page.texts(".map .unavailable")) == 1
    assert "idle" not in page.facts("#node")["GPUs"] and "closed is DOWN" in page.texts(".verdict")[0]
    assert browser.view(replay, "nodes?partition=closed&min_idle_gpus=1").texts(".node") == []
    browser.view(replay, "?partition=closed").wait_text("#summary", "0 of 4 GPUs idle")


@pytest.mark.parametrize("words, names", [("WEE", {"sweep"}), ("17+", {"trainer-0", "reader-0"}), ("-Per-", {"wait-per-node", "wait-per-task", "wait-per-socket"})])
def test_jobs_are_found_by_any_part_in_any_case(browser, replay, words, names):
    page = browser.view(replay, "jobs")
    page.find("#job-form [name=q]").send_keys(words)
    wait_until(lambda: set(page.column("#jobs", "Name")) == names, "the jobs")


def test_an_arrays_row_has_its_tasks_and_its_gpus_for_each_and_in_all(browser, replay):
    page = browser.view(replay, "jobs?q=wait-stepped")
    assert (page.column("#jobs", "Job"), page.column("#jobs", "GPUs")) == (["27_[1-100:3]34 tasks"], ["2 each68 in all"])
    page = browser.view(replay, "jobs/14")
    assert (page.facts("#members")["Tasks"], page.facts("#job")["GPUs"]) == ("8 pending, 2 running", "1 untyped each10 in all")
    assert page.column("#members", "Job") == ["14_0", "14_1", "14_[2-9%2]8 tasks"]


def test_a_running_job_has_its_nodes_steps_and_measured_use(browser, made_up):
    page = browser.view(made_up, "jobs/7")
    assert page.facts("#use") == {"Busy": "69% on 11 GPUs", "GPU memory": "592 GiB", "Unused": "3 GPUsa100-03 GPU 0, 1, 2"}
    assert page.column("#places", "GPU indices") == ["0, 1, 2, 3, 4, 5, 6, 7", "0, 1, 2"]
    assert page.column("#places", "Step") == ["7.batch"]
    assert browser.view(made_up, "jobs/11").facts("#use") == {"Unmeasured": "2 GPUs: the node has MIG slices"}


def test_a_waiting_job_has_its_blocker_and_advice(browser, full_site):
    page = browser.view(full_site, "jobs/12")
    assert page.texts("#why code") == ["scontrol update JobId=12 QOS=long"]
    assert page.column("#why", "Used") == ["12 of 12 reached"]
    end = page.as_shown(full_site.http.job("2")["expected_end_time"])
    assert f"Job 2 ends by {end}." in page.texts("#why .verdict")[0]
    page.follow("#why", "2").wait_text("#title", "Job 2 ")
    assert page.facts("#job")["Ends by"] == end
    assert "never" in browser.view(full_site, "jobs/14").texts("#why .verdict.never")[0]


def test_a_users_limits_and_jobs_are_on_one_view(browser, full_site, replay):
    page = browser.view(full_site, "users/ben")
    assert ["GPUsGrpTRES", "Account nlp", "36 of 40"] in page.rows("#limits")
    assert page.run("return document.querySelector('#limits [aria-label=\"36 of 40\"] i').style.width") == "90%"
    assert (page.column("#running", "Job"), page.column("#pending", "Job")) == (["1", "2", "7"], ["12", "17"])
    assert page.column("#reservations", "Reservation") == ["course"]
    assert browser.view(replay, "users/ben").column("#finished", "State") == ["FAILEDexit code 3"]


def test_the_history(browser, replay):
    page = browser.view(replay, "history")
    assert page.column("#history", "Job") == ["4", "3", "2", "1"]
    page.choose("phase", "failed")
    page.wait_column("#history", "Job", ["4", "2"])
    page.choose("since", "1h")
    page.wait_text("#history", "No job matches")


def test_unused_gpus(browser, made_up, replay):
    page = browser.view(made_up, "unused")
    page.wait_text("#unused", "11 of 26 measured GPUs unused")
    assert page.column("#unused-jobs", "Job") == ["9", "7", "5", "6", "10", "14_1"]
    assert page.column("#unused-users", "Unused") == ["6", "5"] and "made up" in page.texts("#warnings")[0]
    assert browser.view(made_up, "unused?user=ben&partition=misc").column("#unused-jobs", "Job") == ["10", "14_1"]
    assert "does not measure" in browser.view(replay, "unused").texts("#unused")[0]


def test_the_fit_says_how_a_job_starts(browser, full_site):
    page = browser.view(full_site, "fit")
    page.fill("#fit-form", gpus="4", cpus="8", memory="200 G", time="1.5h", user="ana", constraint="ib&nvlink")
    page.wait_text("#offers code", "ib&nvlink")
    page.wait_text(".verdict.yes", "It fits now")
    assert page.facts("#offers li:first-child") == {"Partition": "research", "How": "in a reservation", "Nodes": "a100-07", "Nodes with room": "1"}
    assert page.facts("#offers li:nth-child(2)")["How"] == "in a reservation, can be preempted"
    page.fill("#fit-form", user="ben", account="nlp", qos="long")
    assert "by preemption" in page.wait_text("#offers li", "--qos=long")
    page.fill("#fit-form", memory="plenty")
    page.wait_text("#verdict .error", "“Memory per node”: 'plenty'")
    assert page.texts("code") == []


def test_the_fit_says_when_or_why_never_and_what_was_not_checked(browser, full_site):
    page = browser.view(full_site, "fit?gpus=4&hours=2&user=dev")
    end = page.as_shown(full_site.http.job("5")["expected_end_time"])
    assert f"Job 5 ends by {end}." in page.wait_text(".verdict:not(.yes, .never)", "User dev holds 8 of the 10 GPUs")
    assert page.facts("#later li:first-child")["Should start"].startswith(f"between now and {end}")
    assert re.search(r"--gres=gpu:(\w+:)?2 ", page.texts("#nearest code")[0])

    page = browser.view(full_site, "fit?gpus=16&user=ana")
    page.wait_text(".verdict.never", "It will never fit. In partition research, no node has more than 8 GPUs")
    assert "In partition vision, no node has more than 4 GPUs." in page.texts("#blockers li") and page.texts("#later") == []
    assert browser.view(full_site, "fit?gpus=1").texts("#unchecked li") == full_site.http.call("FindCapacity", gpus=1)["unchecked"]


@pytest.mark.parametrize("how", ["mouse", "keyboard", "without the clipboard API"])
def test_a_command_is_copied_with_one_press_and_is_quoted(browser, full_site, how):
    hours = {"mouse": 1, "keyboard": 2}.get(how, 3)
    page = browser.view(full_site, f"fit?gpus=4&user=ana&hours={hours}&constraint=ib%26nvlink")
    if how == "without the clipboard API":
        page.run("navigator.clipboard.writeText = undefined")
    button = page.find(".command button")
    button.send_keys(Keys.ENTER) if how == "keyboard" else button.click()
    page.wait_text(".command button", "Copied")
    assert page.clipboard() == page.texts("code")[0] and "'--constraint=ib&nvlink'" in page.clipboard()
    assert f"--time={hours}:00:00" in shlex.split(page.clipboard())


def test_every_time_is_local_and_names_its_zone(browser, full_site):
    browser.cdp("Emulation.setTimezoneOverride", timezoneId="Asia/Kolkata")
    try:
        for address in ("", "jobs", "jobs/12", "jobs/2", "users/ben", "nodes/a100-07", "fit?gpus=4&hours=2&user=dev"):
            text = browser.view(full_site, address).run("return document.body.textContent")
            clocks = re.findall(r"\d{4}, \d+:\d\d\s[AP]M(.{9})", text)
            assert set(clocks) == {" GMT+5:30"} and not re.search(r"\dT\d\d:|UTC", text), address
    finally:
        browser.cdp("Emulation.setTimezoneOverride", timezoneId="")


def test_a_node_whose_reservations_have_not_come_is_not_shown_without_any(browser, full_site):
    assert " from " in browser.view(full_site, "nodes/a100-07").facts("#node")["Reservations"]
    browser.cdp("Network.enable")
    browser.cdp("Network.setBlockedURLs", urls=["*/v1/reservations*"])
    try:
        assert browser.view(full_site, "nodes/a100-07").facts("#node")["Reservations"].startswith("No answer")
    finally:
        browser.cdp("Network.setBlockedURLs", urls=[])
        browser.cdp("Network.disable")


def test_each_name_in_a_table_is_a_link(browser, made_up):
    cells = ", ".join(f"td[data-title={title}]" for title in ("Job", "User", "Partition", "Nodes"))
    for address in ("?partition=vision", "jobs", "jobs/7", "users/ana", "nodes/a100-01", "history", "unused"):
        script = "return [...document.querySelectorAll(arguments[0])].map(cell => [cell.textContent, !!cell.querySelector('a[href]')])"
        found = browser.view(made_up, address).run(script, cells)
        no_names = ["Jobs of other partitions on its nodes"] if address.startswith("?") else []
        assert found and [text for text, is_link in found if text and not is_link] == no_names, address


def test_markup_from_users_stays_text(browser, slurm, start_daemon):
    slurm.set_job("5", NAME=MARKUP, COMMAND=MARKUP)
    slurm.update("sinfo.txt", {"NODELIST": "a100-05"}, REASON=MARKUP)
    daemon = start_daemon("--replay", slurm.folder).wait_ready()
    wait_for(daemon.http, "job_started 5")
    for address in ("", "reasons", "events?user=ana", "nodes", "jobs", "jobs/5", "nodes/a100-05", f"users/{MARKUP}", f"?partition={MARKUP}"):
        page = browser.view(daemon, address)
        assert MARKUP in page.texts("main")[0] and page.texts("main img") == [] and page.driver.title != "broken"
