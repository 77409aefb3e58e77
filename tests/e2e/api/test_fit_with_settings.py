"""Fits on the recorded cluster of 26.05, with its whole configuration and the settings that a test adds."""

import re

import pytest

from harness.api import pick
from harness.cli import Cli
from harness.limits_site import LimitsSite
from harness.paths import FIXTURES

TERMS = FIXTURES / "terms"


@pytest.fixture
def serve(tmp_path, start_daemon):
    def start(topology=None, **settings):
        site, config = LimitsSite(tmp_path / "slurm", "26.05"), (TERMS / "26.05-scontrol-config.txt").read_text()
        for key, value in settings.items():
            config = re.sub(rf"(?m)^{key} .*", f"{key} = {value}", config)
        site.write("scontrol-config.txt", config)
        site.write("scontrol-topology-1.txt", (TERMS / f"26.05-topology-{topology}.txt").read_text() if topology else "")
        return start_daemon("--replay", site.folder).wait_tried()

    return start


def of_the_site(reply):
    """The recording has no limits, which are therefore unchecked too."""
    return [phrase for phrase in reply["unchecked"] if "limits" not in phrase]


@pytest.mark.parametrize("topology, rule", [(None, None), ("trees", "Topology"), ("blocks", None)])
def test_a_job_stays_under_one_top_switch(serve, topology, rule):
    reply = serve(topology).http.call("FindCapacity", user="ana", partition="research", nodes=5)
    assert [blocker["rule"] for blocker in reply["blockers"] if blocker["permanent"]] == [rule] * bool(rule)
    assert of_the_site(reply) == []


def test_a_segment_must_divide_the_job(serve):
    script = "#!/bin/sh\n#SBATCH --partition=research --nodes=3 --segment=2\n"
    reply = serve("blocks").http.call("FindCapacity", user="ana", script=script)
    assert reply["never"] and reply["blockers"][0]["rule"] == "Topology"


def test_a_submit_plugin_takes_back_a_never_and_suggests_confirm(serve):
    daemon = serve(JobSubmitPlugins="lua")
    reply = daemon.http.call("FindCapacity", user="ana", gpus=99)
    assert pick(reply, "fits", "never") == (False, False)
    assert of_the_site(reply) == ["the job submit plugin (JobSubmitPlugins=lua)"]
    assert "Add --confirm" in Cli(daemon).output("fit", "-u", "ana", "-G", "1")


def test_a_setting_of_a_later_release_is_unchecked(serve):
    reply = serve(SelectTypeParameters="CR_CORE_MEMORY,CR_NEW").http.call("FindCapacity", user="ana", gpus=1)
    assert reply["fits"] and of_the_site(reply) == ["an unknown setting (SelectTypeParameters=CR_NEW)"]
    assert " should " in reply["explanation"].split(". ")[0]
