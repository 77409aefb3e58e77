"""The page while the data changes, and while the daemon is slow, stale or private."""

import contextlib

import pytest
from selenium.webdriver import Keys

from harness.browser import behind_prefix
from harness.http_client import HttpClient
from harness.tokens import OTHER_TOKEN, TOKEN, WRONG_TOKEN, write_secret
from harness.waiting import PATIENCE_SECONDS, wait_until


def wait_refreshes(page, count=2):
    """The first poll of the status sends the view's questions, and the next follows their answers."""
    polls = lambda: sum(route.startswith("status") for route, _ in page.requests())  # noqa: E731
    before = polls()
    wait_until(lambda: polls() >= before + count, "the page to refresh")


def test_a_refresh_moves_nothing(browser, slurm, daemon):
    browser.emulate(height=400)
    page = browser.view(daemon, "jobs")
    page.run("arguments[0].focus()", page.find("a[href='#/jobs/26']"))
    place = "return Math.round(document.activeElement.getBoundingClientRect().top)"
    before = page.run(place)
    slurm.set_job("5", STATE="COMPLETED")
    wait_until(lambda: page.column("#jobs", "Job")[0] == "6", "job 5 to leave the list")
    assert page.focused().text == "26" and abs(page.run(place) - before) <= 1

    page = browser.view(daemon, "nodes/a100-03?order=-idle_gpus")
    page.find("#node-form [name=min_idle_gpus]").send_keys("-")
    slurm.update("sinfo.txt", {"NODELIST": "a100-03"}, GRES_USED="gpu:a100:8(IDX:0-7)")
    page.wait_text("#node", "a100: 8 allocated")
    page.press(Keys.BACKSPACE, "4")
    wait_until(lambda: page.texts(".node strong") == ["a100-01"], "the field to take more keys")

    page = browser.view(daemon, "fit?gpus=1")
    page.find("[name=memory]").send_keys("20")
    wait_refreshes(page)
    assert (page.focused().get_attribute("name"), page.focused().get_attribute("value")) == ("memory", "20")


def test_a_refresh_causes_no_lookup(browser, slurm, daemon):
    slurm.forget("2")
    for job in ("7", "2", "999"):
        page = browser.view(daemon, f"jobs/{job}")
        lookups = slurm.lookups()
        wait_refreshes(page, 3)
        assert lookups and slurm.lookups() == lookups
        asked = [route for route, _ in page.requests() if route.startswith("jobs/")]
        assert sum("detail" in route for route in asked) <= 1 and (job == "7") == (len(asked) > 2)


def test_a_slow_lookup_shows_its_progress_and_can_be_left(browser, slurm, daemon):
    slurm.hang("lookups")
    page = browser.view(daemon, "jobs")
    page.run("location.hash = '#/jobs/7'")
    page.wait_text("#places .loading", "Asking Slurm for its steps")
    assert page.facts("#job")["User"] == "ben"
    page.run("location.hash = '#/jobs/999'")
    page.wait_text("#job .loading", "Asking Slurm for the job… 2 s")
    page.follow("#job", "Stop, and go to the list").wait_text("#jobs", "uneven")
    wait_until(lambda: any(route.startswith("jobs/999?") for route, _ in page.requests()), "the request to be ended")
    slurm.recover()


class HeldClient(HttpClient):
    """Holds back the API's answers while `held`."""

    held = False

    def request(self, target, *more):
        wait_until(lambda: not (self.held and "/v1/" in target), "the release", PATIENCE_SECONDS)
        return super().request(target, *more)


def test_a_new_question_never_has_the_old_answer(browser, replay):
    client = HeldClient(replay.http.address)

    @contextlib.contextmanager
    def slow():
        client.held = True
        yield
        client.held = False

    with behind_prefix("/x", client) as address:
        page = browser.open(address, "/x/#/fit?gpus=1")
        page.find(".verdict.yes")
        with slow():
            page.fill("#fit-form", gpus="64")
            page.find("#verdict .loading progress")
            assert page.texts(".verdict, code") == []
        page.find(".verdict.never")
        page.follow("nav", "Overview").wait_text("#summary", "13 of 82")
        with slow():
            page.choose("partition", "research")
            page.find("#summary .loading")
            assert page.texts(".figures, #users td, #timeline td") == []
        page.wait_text("#summary", "10 of 64")
        page.driver.get("about:blank")


def test_stale_data_and_warnings_stay_in_sight(browser, slurm, daemon):
    browser.emulate(height=600)
    page = browser.view(daemon)
    page.run("scrollTo(0, document.body.scrollHeight)")
    slurm.fail()
    page.wait_text("#banner p", "nodes is stale")
    assert "Unable to contact slurm controller" in page.wait_text("#warnings li", "cannot read")
    wait_until(lambda: "Unable to contact" not in page.texts("#banner")[0], "the cause to be said once")
    assert page.run("return scrollY") > 0 and page.is_in_sight("#banner p") and page.is_in_sight("#warnings li")
    page.wait_text("#summary", "13 of 82")
    slurm.recover()
    wait_until(lambda: not page.find("#banner").is_displayed(), "the banner to go")
    daemon.stop()
    page.wait_text("#banner", "The daemon is unreachable")


def test_withdrawn_data_is_a_message_and_not_zeros(browser, slurm, monitor):
    page = browser.view(monitor("--max-age", "1s").wait_ready())
    slurm.fail()
    page.wait_text("#banner", "nodes is too old to show")
    for section in ("summary", "partitions", "models", "users", "timeline", "health", "demand", "failing"):
        page.find(f"#{section} > .error:last-child")
    slurm.recover()
    page.wait_text("#summary", "13 of 82")


def test_private_jobs_say_what_is_hidden_and_where_to_see_them(browser, slurm, monitor):
    slurm.make_private("jobs")
    daemon = monitor().wait_ready()
    for address in ("jobs", "jobs/7", "users/ana", "history", "report", "events", ""):
        page = browser.view(daemon, address)
        assert "are hidden from you. To see your own, open this page through your site's portal" in "".join(page.texts(".private"))
        assert page.texts("p.error") == []
    page.wait_text("#summary", "13 of 82")


def test_a_token_is_entered_and_kept_for_the_tab_alone(browser, slurm, monitor, tmp_path):
    slurm.make_private("jobs")
    daemon = monitor("--token-file", write_secret(tmp_path / "tokens", TOKEN)).wait_ready()
    page = browser.view(daemon, "jobs")
    page.follow("#jobs .private", "Sign in")
    assert page.axe_findings() == []
    page.press(WRONG_TOKEN, Keys.ENTER)
    page.wait_text("#sign-in .error", "not valid")
    page.find("#token").clear()
    page.find("#token").send_keys(f" {TOKEN} ", Keys.ENTER)
    page.wait_text("#jobs", "uneven")
    page.driver.refresh()
    page.wait_text("#jobs", "uneven")
    assert TOKEN not in page.run("return [location.href, document.cookie, JSON.stringify(localStorage), document.body.innerHTML].join()")

    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    try:
        page.view(daemon, "jobs").find(".private")
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)
    page.follow("header", "Sign out").find("#jobs .private")
    assert "uneven" not in page.texts("main")[0] and page.run("return sessionStorage.length") == 0


def test_an_address_that_needs_a_token_still_offers_to_sign_in(browser, monitor, tmp_path):
    daemon = monitor("--token-file", write_secret(tmp_path / "tokens", TOKEN), http="0.0.0.0:0")
    daemon.http = daemon.client("http", token=TOKEN)
    page = browser.view(daemon.wait_ready())
    page.wait_text("#banner", "You are not signed in")
    page.follow("header", "Sign in").press(TOKEN, Keys.ENTER)
    page.wait_text("#summary", "13 of 82")


@pytest.mark.parametrize("address", ["127.0.0.1:0", "0.0.0.0:0"])
def test_a_revoked_token_takes_private_data_with_it(browser, slurm, start_daemon, tmp_path, address):
    slurm.make_private("jobs")
    tokens = write_secret(tmp_path / "tokens", f"{TOKEN}\n{OTHER_TOKEN}")
    daemon = start_daemon("--slurm-bin", slurm.folder, "--interval", "1h", "--token-file", tokens, http=address)
    daemon.http = daemon.client("http", token=OTHER_TOKEN)
    page = browser.view(daemon.wait_ready().wait_tried(), "jobs")
    page.follow("header", "Sign in").press(TOKEN, Keys.ENTER)
    page.wait_text("#jobs", "uneven")
    write_secret(tokens, OTHER_TOKEN)
    daemon.reload()
    page.wait_text("#banner", "You have been signed out")
    page.find("#jobs .private")
    assert "uneven" not in page.texts("body")[0] and page.texts(".account") == ["Sign in"]
    if address.startswith("127"):
        page.follow("nav", "Overview").wait_text("#summary", "13 of 82")
