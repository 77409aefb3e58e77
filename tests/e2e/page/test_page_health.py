"""The cluster's health on the page, and the lists behind its counts."""

from harness.waiting import wait_until


def test_many_nodes_that_are_out_show_on_the_first_screen(browser, slurm, start_daemon):
    with slurm.records("sinfo.txt") as records:
        well, draining, down = (next(one for one in records if one["NODELIST"] == name) for name in ("a100-02", "a100-04", "a100-06"))
        models = [well] * 1451 + [draining] * 500 + [down | {"REASON": f"fault {n % 7}"} for n in range(49)]
        records[:] = [model | {"NODELIST": f"n{n}"} for n, model in enumerate(models)]
    browser.emulate(height=700)
    page = browser.view(start_daemon("--replay", slurm.folder).wait_ready())
    assert page.texts("#health .figures") == ["549 of 2,000 nodes down or drained"] and page.is_in_sight("#health .error")
    assert page.texts("#health .legend li") == ["1,451 mixed", "500 draining", "49 down"]
    assert page.column("#health", "Nodes") == ["500", "7", "7", "7", "7"]
    for text, pager in (("549", "1–120 of 549 nodes"), ("500 draining", "1–120 of 500 nodes"), ("500", "1–120 of 500 nodes")):
        page.follow("#health", text).wait_text(".pager", pager)
        page.driver.back()
    page.follow("#health", "All 8 reasons, with their nodes")
    first, *others = page.rows("#reasons")
    assert first[:3] + first[4:] == ["kernel updatedraining", "500", "4,000", "root", "n[1451-1950]"] and len(others) == 7


def test_a_partition_that_is_short_of_gpus_is_named(browser, full_site):
    page = browser.view(full_site)
    [misc] = [one for one in full_site.http.call("ListPartitions")["partitions"] if one["name"] == "misc"]
    against = f"{round(100 * misc['demand_ratio'])}% of its {misc['usable_gpus']} usable"
    assert page.rows("#demand") == [["misc", str(misc["eligible_gpus"]), against, str(misc["missing_gpus"])]]
    page.follow("#demand", str(misc["eligible_gpus"])).wait_text("#jobs", "15_[")
    assert "no more GPUs than are free" in browser.view(full_site, "?partition=vision").texts("#demand")[0]


def test_a_node_that_kills_jobs_is_named_with_its_evidence_and_outages(browser, measured):
    page = browser.view(measured)
    assert page.column("#failing", "Node") == ["a100-07"] and "6 of its last 6 runs failed" in page.column("#failing", "Evidence")[0]
    page.follow("#failing", "Its failed jobs").wait_column("#history", "Name", ["check"] * 6)
    assert browser.view(measured, "nodes/a100-07").column("#node .outages", "Why")[0].startswith("drained")


def test_counts_of_gpus_lead_to_lists(browser, made_up):
    page = browser.view(made_up).follow("#summary", "20 unavailable")
    wait_until(lambda: page.texts(".node strong") == ["a100-04", "a100-05", "a100-06"], "the nodes")
    assert len(page.texts(".map .unavailable")) == 20 and "kernel update" in page.texts(".node")[0]
    page = browser.view(made_up, "unused").follow("#unused", "9")
    page.wait_text("#unused-jobs h3", "unmeasured")
    assert "2 GPUs: the node has MIG slices" in page.column("#unused-jobs", "Unmeasured")


def test_gpus_come_free_from_all_jobs_on_the_nodes_and_of_the_model_asked(browser, full_site):
    page = browser.view(full_site, "?partition=scavenge")
    page.choose("gpu_model", "a100")
    page.wait_column("#timeline", "Freed by then", ["+4", "+12", "+20", "+36", "+40"])
    assert page.column("#timeline", "Jobs") == ["2", "4", "5", "1, 6", "3"]
    assert page.column("#timeline", "Free")[0].endswith(page.as_shown(full_site.http.job("2")["expected_end_time"]))
    page = browser.view(full_site, "fit?gpus=2&gpu_model=h100&hours=2&user=ben&qos=normal")
    assert page.texts("#timeline h3") == ["When h100 GPUs come free in research"]


def test_gpus_on_a_draining_node_do_not_come_free(browser, replay):
    page = browser.view(replay, "?gpu_model=a100").follow("#timeline", "4 are on nodes that take no other job")
    wait_until(lambda: page.texts(".node strong") == ["a100-04"], "the node")
