"""The page on the real cluster."""

from harness.browser import Browser
from harness.servers.proxy import PROXY_USER, sign_on_proxy, signed_in
from harness.waiting import wait_until


def test_the_copied_command_starts_a_job_and_each_user_sees_only_their_own(lab, start_daemon):
    lab.configure("PrivateData=jobs")
    bens = lab.start_job("ben", "--gres=gpu:1", "--job-name=bens-secret")
    socket = lab.folder / "work/page.sock"
    start_daemon("--interval", "500ms", "--http", f"unix:{socket}", "--trusted-proxy", PROXY_USER).wait_ready()

    with sign_on_proxy(socket, ["ana", "ben"]) as address, Browser() as page:

        def visit(user, view):
            page.driver.get("about:blank")
            page.driver.execute_cdp_cmd("Network.enable", {})
            page.driver.execute_cdp_cmd("Network.setExtraHTTPHeaders", {"headers": signed_in(user)})
            page.open(address, f"/slurm/#/{view}").wait_text("header", f"Signed in as {user}")
            return page.settle()

        visit("ana", "fit").fill("#fit-form", gpus="4", hours="1", constraint="ib&nvlink")
        page.find(".verdict.yes")
        page.find(".command button").click()
        page.wait_text(".command button", "Copied")
        anas = lab.run("sh", "-c", f"{page.clipboard()} --parsable --output=/dev/null --wrap='exec sleep 600'", user="ana")
        lab.wait_state(anas, "RUNNING")

        visit("ana", "jobs").wait_column("#jobs", "Job", [anas])
        for view in (f"jobs/{bens}", "users/ben", "history", ""):
            assert "bens-secret" not in visit("ana", view).texts("main")[0]
        assert page.column("#users", "User") == ["ana", "Jobs that are hidden from you"]
        visit("ben", "jobs")
        wait_until(lambda: page.column("#jobs", "Name") == ["bens-secret"], "ben's job alone")
        assert page.complaints() == []
