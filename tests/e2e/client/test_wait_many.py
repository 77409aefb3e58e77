"""`slurmlens wait` on many jobs, and on lists of ids as people pipe them."""

import json
import os
import pwd
import resource
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from harness.cli import Cli, next_line
from harness.programs import copy_program
from harness.grpc_client import SERVICE, schema
from harness.waiting import PATIENCE_SECONDS

SUCCEEDED = {"STATE": "COMPLETED", "EXIT_CODE": "0:0"}
BOTH = ["1 COMPLETED", "2 FAILED, exit code 3"]


def many(count):
    return [str(100_000 + i) for i in range(count)]


def completed(ids):
    return sorted(f"{job} COMPLETED" for job in ids)


def lines(text):
    return sorted(text.splitlines())


def threads_of(uid):
    count = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            count += len(os.listdir(process / "task")) if process.stat().st_uid == uid else 0
        except OSError:
            pass  # It has ended.
    return count


def test_ten_thousand_jobs_under_a_limit_of_200_processes(slurm, monitor):
    ids = many(10_000)
    slurm.add_jobs(*ids, like="1")
    cli = Cli(monitor("--interval", "1s").wait_ready())
    # The limit does not hold for root, and counts all of an account's threads.
    uid = os.geteuid() or pwd.getpwnam("nobody").pw_uid
    limit = threads_of(uid) + 200
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # The checkout may be closed to that account.
        client = copy_program("slurmlens", Path(folder))
        result = subprocess.run(
            [client, "wait", *ids[:5000], "-"],
            input="\n".join(ids[5000:]),
            env=cli.env,
            user=uid,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NPROC, (limit, limit)),
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE_SECONDS,  # It takes several lookups, and a slow one holds the next back.
        )
    assert result.returncode == 0, result.stderr[:1000]
    assert lines(result.stdout) == completed(ids)


def test_a_restart_loses_no_job_and_repeats_none(slurm, monitor, tmp_path):
    ids = many(2100)
    early, late = ids[::100], sorted(set(ids) - set(ids[::100]))
    slurm.add_jobs(*early, like="1")
    slurm.add_jobs(*late, like="7", NAME="late")
    address = f"unix:{tmp_path}/grpc"
    first = monitor(grpc=address).wait_ready()
    with Cli(address).start("wait", *ids) as wait:
        assert lines("".join(next_line(wait.stdout) for _ in early)) == completed(early)
        first.stop()
        while "the daemon is away" not in next_line(wait.stderr):
            assert wait.poll() is None
        slurm.update("squeue.txt", {"NAME": "late"}, **SUCCEEDED)
        monitor(grpc=address)
        output, errors = wait.communicate(timeout=PATIENCE_SECONDS)
    assert (wait.returncode, lines(output.decode())) == (0, completed(late))
    assert b"is away" not in errors


def test_each_job_has_its_line_at_the_timeout(slurm, monitor):
    ids = many(1100)
    slurm.add_jobs(*ids, like="7")
    result = Cli(monitor().wait_ready()).run("wait", "--timeout", "3", "--json", *ids)
    replies = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.returncode, sorted(reply["job"]["id"] for reply in replies)) == (3, ids)
    assert {(*reply, reply["reached"]) for reply in replies} == {("snapshot", "job", "reached", False)}


def test_bad_ids_cost_only_themselves(monitor):
    long = [f"{i}{'x' * 1000}" for i in range(100)]  # Together, more than one request may have.
    words = ["1", "JOBID", *long, "999", "x" * 70_000, "14_[1,3,x]", "\udcff", "2"]
    result = Cli(monitor().wait_ready()).run("wait", "-", input=" ".join(words), errors="surrogateescape")
    assert (result.returncode, lines(result.stdout)) == (2, BOTH)
    complaints = [line for line in result.stderr.splitlines() if line.startswith("slurmlens: job ")]
    assert len(complaints) == len(words) - 2
    for wanted in ("job JOBID: ", "job 14_[1,3,x]: ", "job 999: neither"):
        assert wanted in result.stderr


def test_it_reads_what_sbatch_prints(replay):
    result = Cli(replay.wait_tried()).run("wait", "-", input="1;lab\nSubmitted batch job 2 on cluster LAB\r\n")
    assert (result.returncode, lines(result.stdout), result.stderr) == (1, BOTH, "")


@pytest.mark.parametrize("text, cause", [(" \n", "has no job ids"), ("Submitted batch job 1 on cluster other", "this daemon reads")])
def test_lists_that_are_refused(replay, text, cause):
    result = Cli(replay.wait_tried()).run("wait", "-", input=text)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_federations_id_holds_on_each_of_its_clusters(slurm, monitor):
    slurm.add_jobs("67108870", like="1")
    assert Cli(monitor().wait_tried()).output("wait", "67108870;other") == "67108870 COMPLETED\n"


def test_standard_input_is_read_only_for_a_dash(replay):
    assert Cli(replay).run("wait", input="1\n").returncode == 2
    assert Cli(replay).run("wait", "1", "1", input="2\n").stdout == "1 COMPLETED\n" * 2


@pytest.fixture
def stand_in():
    """Serves WaitJobs from a function of its request and a maker of replies. Returns a Cli."""
    server = grpc.server(ThreadPoolExecutor(4))

    def serve(answer):
        method = schema().pool.FindServiceByName(SERVICE).methods_by_name["WaitJobs"]
        request, reply = map(schema().GetPrototype, (method.input_type, method.output_type))
        handler = grpc.unary_stream_rpc_method_handler(
            lambda asked, _: answer(asked, reply), request.FromString, reply.SerializeToString
        )
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, {method.name: handler})])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        return Cli(f"127.0.0.1:{port}")

    yield serve
    server.stop(None).wait()


def ended(job):
    return {"job": {"id": job, "state": "COMPLETED", "phase": "SUCCEEDED"}, "reached": True}


def test_only_unfinished_waits_are_asked_again(stand_in):
    asked = []

    def answer(request, reply):
        asked.append(sorted(request.ids))
        if len(asked) > 1:
            yield from (reply(id=job, **ended(job)) for job in request.ids)
            return
        yield reply(id="1", **ended("1"))
        yield reply(id="2", error={"status": "RESOURCE_EXHAUSTED", "message": "busy"})
        yield reply(id="3", error={"status": "UNAVAILABLE", "message": "busy"})
        yield reply(id="4", job={"id": "4", "state": "RUNNING"})  # 5 gets no answer.

    result = stand_in(answer).run("wait", *"12345")
    assert (result.returncode, lines(result.stdout)) == (0, completed("12345"))
    assert sorted(sum(asked[1:], [])) == list("2345")
    assert result.stderr.count("warning: busy") == 1
