"""The page's fit: scripts, and a form that agrees with its answer."""

import re
import shlex

import pytest

from harness.starts_site import StartsSite
from harness.waiting import wait_until

BOX = "#script textarea"
HEAD = "#!/bin/bash\n# A comment with a SECRET\n#SBATCH --gres=gpu:a100:2 --time=60\n"
FITTING = f"{HEAD}#SBATCH --reservation=paper\nexport KEY=SECRET\nsrun train\n"
SCRIPTS = {
    "fits": FITTING,
    "needs a flag": "#!/bin/sh\n#SBATCH --gres=gpu:l40s:1 --time=60\n\nsrun train\n",
    "late directive": f"{HEAD}module load SECRET\n\n\n#SBATCH --mem=SECRET\n",
    "indented": f"{HEAD}  #SBATCH --mem=1T\n#sbatch -c 4\n##SBATCH -N 9\n",
    "Windows line breaks": FITTING.replace("\n", "\r\n"),
    "byte order mark": f"\ufeff{FITTING}",
    "blank first line": f"\n{FITTING}",
    "another scheduler": f"{HEAD}#PBS -l nodes=2\n",
    "no last line break": HEAD.rstrip(),
}


def first_command(page, part):
    return shlex.split(page.wait_text(".offer code", part))


@pytest.mark.parametrize("typed, flag", [("12:00:00", "12:00:00"), ("2d", "48:00:00"), ("90", "1:30:00"), ("1-12", "36:00:00")])
def test_the_time_box_takes_what_sbatch_takes(browser, full_site, typed, flag):
    page = browser.view(full_site, "fit?user=ana&hours=7")
    assert page.value("time") == "7h" and "--time=7:00:00" in first_command(page, "--time=7")
    page.fill("#fit-form", time=typed)
    assert f"--time={flag}" in first_command(page, f"--time={flag}") and "hours" not in page.address()


def test_a_pasted_script_says_whether_it_starts_as_written_and_what_must_change(browser, full_site):
    page = browser.view(full_site, "fit?user=ana&gpus=8")
    page.paste(BOX, FITTING)
    page.wait_text("#verdict h3", "now, as written")
    assert page.value("gpus") == "" and page.texts("#changes") == []
    page.paste(BOX, SCRIPTS["needs a flag"])
    page.wait_text("#verdict h3", "now, but not as written")
    assert any(flag.startswith("--partition=") for flag in page.texts("#changes code"))
    page.paste(BOX, FITTING)
    page.wait_text("#verdict h3", "now, as written")
    page.fill("#fit-form", gpus="4")
    assert "--gres=gpu:a100:4" in first_command(page, ":4 ")
    page.driver.refresh()
    assert "--gres=gpu:a100:4" in first_command(page, ":4 ") and "#SBATCH --gres" in page.find(BOX).get_attribute("value")
    page.follow("#script", "Remove the script").wait_text("#request h3", "Or describe the job")
    assert page.find(BOX).get_attribute("value") == ""


def test_a_field_changes_only_its_own_part_of_a_script_and_another_script_clears_it(browser, full_site):
    page = browser.view(full_site, "fit?user=ana")
    page.paste(BOX, "#!/bin/bash\n#SBATCH --gres=gpu:h100:64 -t 60\n")
    page.wait_text("#verdict h3", "It never starts")
    page.fill("#fit-form", gpus="1")
    page.wait_text("#verdict h3", "now, with your changes")
    assert "--gres=gpu:h100:1" in shlex.split(page.texts("#offers code")[0]) and "as written" not in page.texts("#verdict")[0]
    page.paste(BOX, "#!/bin/bash\n#SBATCH --gres=gpu:l40s:2 -t 60\n")
    wait_until(lambda: page.value("gpus") == "", "an empty field")
    page.choose("gpu_model", "a100")
    assert "--gres=gpu:a100:2" in first_command(page, "a100:2")


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_dropped_script_gets_the_answer_of_its_whole_text_and_no_secret_is_sent(browser, full_site, name):
    page = browser.view(full_site, "fit?user=ana")
    page.drop("my job.sh", SCRIPTS[name].encode())
    assert first_command(page, "my job.sh")[-1] == "my job.sh"
    whole = full_site.http.call("FindCapacity", user="ana", script=SCRIPTS[name], script_name="my job.sh")
    assert page.texts("#script-notes li") == whole["notices"] and page.texts("#unchecked li") == whole["unchecked"]
    assert page.texts("#offers code")[0] == whole["partitions"][0]["command"]
    assert ("now, as written" in page.texts("#verdict h3")[0]) == whole["as_written"]
    assert "SECRET" not in page.address() + str(page.requests())


def test_a_chosen_file_is_read_and_one_that_is_no_script_is_refused(browser, full_site, tmp_path):
    page = browser.view(full_site, "fit?user=ana")
    (tmp_path / "train.sh").write_text(FITTING)
    page.find("#script [type=file]").send_keys(str(tmp_path / "train.sh"))
    assert first_command(page, "train.sh")[-1] == "train.sh"
    page.drop("wide.sh", FITTING.encode("utf-16"))
    page.wait_text("#script .error", "wide.sh is not a script")
    assert "train.sh" in page.address()
    page.paste(BOX, HEAD + "#SBATCH --comment=x\n" * 2000)
    page.wait_text("#script .error", "too long for the page")
    page.paste(BOX, "#!/bin/sh\n\n#SBATCH --time=2h\n")
    page.wait_text("#verdict .error", "the script, line 3: --time: '2h' is not")


@pytest.mark.parametrize("option, clashes", [("--mem-per-cpu=1G", "--mem="), ("--ntasks-per-node=2", "--ntasks=")])
def test_a_command_keeps_to_the_scripts_way_of_asking(browser, full_site, option, clashes):
    page = browser.view(full_site, "fit?user=ana")
    page.paste(BOX, f"{HEAD}#SBATCH {option}\n")
    assert not any(flag.startswith(clashes) for flag in first_command(page, option))


def test_the_form_reaches_tasks_total_gpus_memory_by_the_cpu_whole_nodes_and_reservations(browser, full_site):
    page = browser.view(full_site, "fit?user=ana")
    page.fill("#fit-form", total_gpus="4", tasks="4", cpus_per_task="2", memory_per_cpu="1G", reservation="paper")
    page.choose("exclusive", "true")
    flags = first_command(page, "--exclusive")
    assert {"--gpus=a100:4", "--ntasks=4", "--cpus-per-task=2", "--mem-per-cpu=1G", "--reservation=paper"} <= set(flags)


def test_the_answer_is_for_what_the_form_shows(browser, full_site):
    page = browser.view(full_site, "fit?user=ana")
    assert page.find("[name=gpus]").get_attribute("placeholder") == "1" and re.search(r"with 1 \w+ GPU,", page.texts(".verdict")[0])
    page.choose("gpu_model", "a100")
    page.find("[name=gpus]").send_keys("8")
    page.choose("partition", "research")
    assert "--gres=gpu:a100:8" in first_command(page, "a100:8")
    assert sorted(page.address().removeprefix("fit?").split("&")) == ["gpu_model=a100", "gpus=8", "partition=research", "user=ana"]
    assert (page.value("gpus"), page.value("gpu_model")) == ("8", "a100")


def test_an_offer_and_advice_show_their_cost(browser, full_site):
    page = browser.view(full_site, "fit?gpus=4&hours=2&user=dev")
    assert "It has 2 GPUs in place of 4." in page.facts("#nearest li")["Cost"]
    costs = full_site.http.job("12")["advice_costs"]
    assert costs and all(cost["message"] in browser.view(full_site, "jobs/12").texts("#why .advice")[0] for cost in costs)


@pytest.mark.parametrize("address", ["fit?gpus=4&hours=2&user=dev", "jobs/13"])
def test_a_link_about_someone_else_names_them(browser, full_site, address):
    text = browser.view(full_site, address).texts("main")[0]
    assert "User dev holds 8 of the 10 GPUs" in text and "You" not in text


def test_a_start_is_a_range_once_the_site_has_a_history(browser, start_daemon, tmp_path):
    site = StartsSite(tmp_path / "slurm")
    daemon = start_daemon(*site.flags).wait_ready().wait_tried()
    assert browser.view(daemon, "jobs/10").facts("#job")["Should start"].startswith("between now and")
    site.teach(daemon.http, 100, 12, 600)
    site.teach(daemon.http, 200, 1, 5400)
    wait_until(lambda: "Most likely the first" in browser.facts("#job")["Should start"], "a range")
    first, second = browser.facts("#job")["Should start"].partition("Most likely")[0].split(" to ")
    assert first != second
