"""The page's addresses, long lists, keyboard, narrow screens and axe-core."""

import pytest
from selenium.webdriver import Keys

from harness.waiting import wait_until

VIEWS = ["", "nodes", "nodes/a100-04", "jobs", "jobs/7", "jobs/14", "users/cai", "fit?gpus=8&constraint=ib%26nvlink&hours=3", "history", "unused",
         "unused?unmeasured=true", "reasons", "events", "report", "report?group_by=node", "fit?user=ana&script=%23!%0A%23SBATCH+-G+64%0A:%0A%23SBATCH%0A"]


def test_reload_back_and_a_pasted_address_give_the_same_view(browser, replay):
    page = browser.view(replay)
    page.choose("partition", "research")
    page.wait_text("#summary", "72% in use: 26 of 36 usable")
    page.follow("nav", "Jobs").settle().find("#job-form [name=q]").send_keys("wait")
    wait_until(lambda: "q=wait" in page.address(), "the search")
    page.settle().follow("#jobs thead", "GPUs")
    wait_until(lambda: "order" in page.address(), "the order")
    listed, ids = page.address(), page.settle().column("#jobs", "Job")
    assert listed == "jobs?partition=research&q=wait&order=-gpus" and ids[:2] == ["21", "26"]

    page.follow("#jobs", "26").wait_text("#title", "Job 26 wait-resources")
    page.driver.refresh()
    page.wait_text("#title", "Job 26 wait-resources")
    page.driver.back()
    page.wait_column("#jobs", "Job", ids)
    page.driver.back()
    page.driver.back()
    wait_until(lambda: page.address() == "jobs?partition=research" and page.find("[name=q]").get_attribute("value") == "", "the empty search")
    page.driver.back()
    page.wait_text("#summary", "26 of 36 usable")

    pasted = browser.view(replay, listed)
    assert pasted.column("#jobs", "Job") == ids
    assert [pasted.find(f"[name={name}]").get_attribute("value") for name in ("q", "partition", "order")] == ["wait", "research", "-gpus"]


@pytest.mark.parametrize("address, says", [("nonsense", "no such view"), ("nodes/%zz", "unknown node"), ("jobs/17+1", "reader-0"), ("jobs?page=9", "Past the last"), ("jobs?order=size", "is none of")])
def test_an_odd_address_is_explained(browser, replay, address, says):
    assert says in browser.view(replay, address).texts("main")[0]


def test_thousands_of_jobs_are_paged_sorted_and_filtered(browser, slurm, start_daemon):
    slurm.add_jobs(*map(str, range(1000, 3000)), like="6")
    page = browser.view(start_daemon("--replay", slurm.folder).wait_ready(), "users/ana")
    page.wait_text("#running .pager", "1–20 of 2,005 jobs")
    page.follow("#running", "Last").wait_column("#running", "Job", list(map(str, range(2995, 3000))))
    page.follow("#running thead", "GPUs").wait_text("#running .pager", "1–20 of")
    assert page.column("#running", "Job")[:2] == ["9", "5"]
    page.find("[name=min_gpus]").send_keys("4")
    page.wait_column("#running", "Job", ["9"])
    page.choose("phase", "pending")
    wait_until(lambda: page.texts("#running") == [] and page.column("#pending", "Job") == ["21", "26"], "the waiting jobs alone")

    page.run("location.hash = '#/jobs?user=ana&page=2'")
    page.wait_text("#jobs .pager", "51–100 of")
    page.follow("#jobs", "1090").wait_text("#title", "Job 1090")
    page.driver.back()
    wait_until(lambda: page.run("return scrollY") > 0 and page.is_in_sight("a[href='#/jobs/1090']"), "the place in the list")


def test_a_node_among_many_opens_in_sight_and_closes(browser, slurm, start_daemon):
    with slurm.records("sinfo.txt") as records:
        records[:] = [records[0] | {"NODELIST": f"n{number}"} for number in range(10_000)]
    browser.emulate(height=500)
    page = browser.view(start_daemon("--replay", slurm.folder).wait_ready(), "nodes")
    page.wait_text(".pager", "1–120 of 10,000 nodes")
    page.follow(".pager", "Next")
    wait_until(lambda: page.texts(".node strong") == [f"n{number}" for number in range(120, 240)], "the second page")
    for close in (lambda: page.press(Keys.ESCAPE), lambda: page.follow("#node", "Close")):
        page.run("arguments[0].scrollIntoView({block: 'center'})", page.find("[data-node=n184]"))
        page.find("[data-node=n184]").click()
        page.wait_text("#node", "Idle CPUs")
        scrolled = page.run("return scrollY")
        assert scrolled > 0 and page.is_in_sight("#node h3") and page.address() == "nodes/n184?page=2"
        close()
        wait_until(lambda: not page.texts("#node"), "the panel to close")
        assert (page.run("return scrollY"), page.focused().get_attribute("data-node")) == (scrolled, "n184")


def test_a_job_is_reached_from_the_map_by_keyboard_alone(browser, replay):
    page = browser.view(replay)

    def tab_to(is_it):
        for _ in range(30):
            page.press(Keys.TAB)
            if is_it(page.focused()):
                return
        raise AssertionError("Tab does not reach it")

    tab_to(lambda element: element.text == "Nodes")
    page.press(Keys.ENTER)
    page.find(".node")
    page.press(Keys.TAB, "h100")
    wait_until(lambda: len(page.texts(".node")) == 2, "the search")
    tab_to(lambda element: element.get_attribute("data-node"))
    page.press(Keys.ARROW_RIGHT)
    assert "h100-02 h100: 1 idle, 3 allocated 28 CPUs" in page.focused().accessible_name
    page.press(Keys.ENTER)
    page.wait_column("#node", "User", ["ana", "ben"])
    tab_to(lambda element: element.text == "17+0")
    page.press(Keys.ENTER)
    page.wait_text("#title", "Job 17+0")
    assert page.focused().get_attribute("id") == "title"


def place_of_focus(page):
    return page.focused().text, page.run("return Math.round(document.activeElement.getBoundingClientRect().top)")


def test_paging_sorting_and_a_reload_keep_the_focus_and_the_place(browser, slurm, start_daemon):
    slurm.add_jobs(*map(str, range(1000, 1200)), like="6")
    browser.emulate(height=600)
    page = browser.view(start_daemon("--replay", slurm.folder).wait_ready(), "jobs")

    def assert_stays(selector, act, pager):
        page.run("arguments[0].focus()", page.find(selector))
        text, top = place_of_focus(page)
        act()
        page.wait_text("#jobs .pager", pager)
        wait_until(lambda: page.focused().text == text and abs(place_of_focus(page)[1] - top) <= 1, "the focus, at its place")

    assert_stays(".pager [data-key=Next]", lambda: page.press(Keys.ENTER), "51–100 of")
    assert_stays(".pager [data-key=Next]", lambda: page.press(Keys.ENTER), "101–150 of")
    assert_stays("a[href='#/jobs/1100']", page.driver.refresh, "101–150 of")
    assert page.run("return scrollY") > 0
    assert_stays("#jobs th:nth-child(2) a", lambda: page.press(Keys.ENTER), "1–50 of")
    assert "order=name" in page.address()


def test_back_returns_to_the_row_whose_link_was_followed(browser, measured):
    page = browser.view(measured, "history")
    row = "return document.activeElement.closest('tr')?.dataset.key"
    page.run("arguments[0].focus()", page.find("#history tbody tr:last-child [data-title=User] a"))
    left = page.run(row)
    page.press(Keys.ENTER)
    page.wait_text("#title", "User ")
    page.driver.back()
    wait_until(lambda: page.run(row) == left, "the same row")


def test_tab_stays_within_a_nodes_panel(browser, replay):
    page = browser.view(replay, "nodes/a100-01")
    controls = page.texts("#node a")
    seen = []
    for _ in range(len(controls) + 1):
        page.press(Keys.TAB)
        seen.append(page.focused().text)
    assert seen == [*controls, "Close"] and len(controls) > 5
    page.focused().send_keys(Keys.SHIFT, Keys.TAB)
    assert page.focused().text == controls[-1]


@pytest.mark.parametrize("width", [1400, 375])
def test_a_node_is_in_sight_beside_a_warning(browser, slurm, daemon, width):
    browser.emulate(width=width, height=700)
    slurm.fail()
    page = browser.view(daemon, "nodes/a100-04")
    page.wait_text("#banner", "nodes is stale")
    page.wait_text("#warnings", "cannot read")
    parts = ("#banner p", "#node h3", "#node .button", "#node [data-key=State] dd")
    wait_until(lambda: all(map(page.is_in_sight, parts)), "the warning and the node")


def test_an_error_is_said_once(browser, slurm, monitor):
    page = browser.view(monitor("--max-age", "1s").wait_ready(), "nodes/a100-04")
    slurm.fail()
    wait_until(lambda: page.texts("main p.error")[1:] == ["No answer, for the same reason."], "the node and the map to go")
    assert "nodes" in page.texts("#node .error")[0]


@pytest.mark.parametrize("address", ["report", "jobs/1", "jobs/4", "jobs/13", "users/ana", ""])
def test_a_view_of_what_jobs_used_passes_axe_and_fits_a_phone(browser, measured, address):
    assert_accessible(browser.view(measured, address))


@pytest.mark.parametrize("address", VIEWS)
def test_a_view_passes_axe_in_light_and_dark_and_fits_a_phone(browser, made_up, address):
    assert_accessible(browser.view(made_up, address))


def assert_accessible(page):
    page.run("for (const details of document.querySelectorAll('details')) details.open = true")
    background = "return getComputedStyle(document.body).backgroundColor"
    light = page.run(background)
    assert page.axe_findings() == []
    page.emulate("dark", width=375)
    assert page.run(background) != light and page.axe_findings() == []
    cut = """return [...document.querySelectorAll('body *:not(option, input, select)')]
                 .filter(e => e.getBoundingClientRect().right > 375 || (e.clientWidth && e.scrollWidth > e.clientWidth + 1))
                 .map(e => e.outerHTML.slice(0, 100))"""
    assert page.run(cut) == []


def test_axe_finds_a_fault(browser, replay):
    page = browser.view(replay, "jobs")
    page.run("document.querySelector('h1 img').removeAttribute('alt')")
    page.run("document.body.append(document.createElement('button'))")
    assert "button-name" in dict(page.axe_findings())
