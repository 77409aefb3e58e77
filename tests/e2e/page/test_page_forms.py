"""What the page says of a value that it cannot take, and of a search that misses."""

import pytest
from selenium.webdriver import Keys

from harness.waiting import wait_until


@pytest.mark.parametrize(
    "address, name, typed, label",
    [
        ("jobs", "min_gpus", "1.5", "GPUs, at least"),
        ("history", "min_gpus", "-1", "GPUs, at least"),
        ("users/ana", "min_gpus", "2x", "GPUs, at least"),
        ("nodes", "min_idle_gpus", "-1", "Idle GPUs, at least"),
        ("fit", "gpus", "1.5", "GPUs per node"),
        ("fit", "nodes", "99999999999", "Nodes"),
        ("fit", "time", "time_limit_seconds", "Time limit"),
        ("events", "nodes", "a[1", "Nodes"),
    ],
)
def test_a_bad_value_gets_a_message_in_the_forms_words(browser, replay, address, name, typed, label):
    page = browser.view(replay, address)
    page.find(f"main [name={name}]").send_keys(typed)
    assert page.wait_text("main [role=alert]", f"'{typed}'").startswith(f"“{label}”: ")
    assert page.value(name) == typed and page.focused().get_attribute("name") == name


def test_the_other_fields_that_an_error_names_have_their_labels_too(browser, replay):
    page = browser.view(replay, "fit?cpus_per_task=2&cpus_per_gpu=2")
    assert page.texts("#verdict .error") == ["“CPUs per GPU”: Slurm does not take it beside “CPUs per task”"]


def test_a_filter_that_a_link_has_set_stays_while_it_is_typed_in(browser, replay):
    page = browser.view(replay, "jobs?node=a100-01")
    page.find("[name=node]").send_keys(Keys.BACKSPACE * 7)
    wait_until(lambda: page.address() == "jobs", "the empty filter")
    page.press("a100-02")
    page.wait_column("#jobs", "Job", ["7"])


def test_a_search_finds_a_job_that_has_just_ended(browser, slurm, monitor):
    slurm.move_to_present()
    page = browser.view(monitor().wait_ready(), "jobs?q=uneven")
    assert page.column("#jobs", "Job") == ["7"] and page.texts("#ended") == []
    slurm.end_job("7", "FAILED", "3:0")
    page.wait_column("#ended", "State", ["FAILEDexit code 3"])
    page.follow("#ended", "Search the whole history")
    wait_until(lambda: page.address() == "history?q=uneven" and page.column("#history", "Job") == ["7"], "the history")
