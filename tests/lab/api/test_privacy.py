"""Real users get what Slurm's PrivateData would show them, and no more."""

import contextlib
import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.api import ApiError, column, warning_codes
from harness.grpc_client import GrpcClient, schema
from harness.http_client import HttpClient
from harness.lab import DAEMON_USER
from harness.metrics import Metrics
from harness.tokens import TOKEN, write_secret
from harness.waiting import wait_until

TRANSPORTS = ("http", "grpc")
ABSENT = "999999"
OWN_NAMES = {"ana": ("ana", "vision", 2), "ben": ("ben", "nlp", 3)}  # User, account and GPUs.


@contextlib.contextmanager
def acting_as(user):
    """The kernel notes the effective uid when a socket connects."""
    os.seteuid(pwd.getpwnam(user).pw_uid)
    try:
        yield
    finally:
        os.seteuid(0)


class UserHttp(HttpClient):
    def __init__(self, address, user):
        super().__init__(address)
        self.user = user

    def connect(self):
        connection = super().connect()
        with acting_as(self.user):
            connection.connect()
        return connection


class Callers:
    """Clients of one daemon: `anonymous` and `token` over TCP, any user on the unix sockets."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.channels = []

    def __call__(self, who, transport="http"):
        over_tcp = who in ("anonymous", "token")
        addresses = self.daemon.addresses(transport, count=2)
        [address] = [a for a in addresses if a.startswith("unix:") != over_tcp]
        token = TOKEN if who == "token" else None
        if transport == "http":
            return HttpClient(address, token) if over_tcp else UserHttp(address, who)
        schema()
        api = GrpcClient(address, token=token)
        self.channels.append(api)
        with acting_as("root" if over_tcp else who):
            api.call("GetStatus")
        return api

    def metrics(self, who):
        return Metrics(self(who).request("/metrics").body.decode())


@pytest.fixture
def folder(lab):
    path = Path(tempfile.mkdtemp(dir=lab.folder))
    path.chmod(0o755)
    shutil.chown(path, DAEMON_USER)
    yield path
    shutil.rmtree(path)


@pytest.fixture
def serve(folder, monitor):
    """Starts a daemon, of which `dev` is an admin."""
    started = []

    def start(*flags, **options):
        tokens = write_secret(folder / "tokens", TOKEN)
        shutil.chown(tokens, DAEMON_USER)
        sockets = [f"--{kind}=unix:{folder}/{kind}{len(started)}" for kind in TRANSPORTS]
        daemon = monitor(*sockets, "--token-file", tokens, "--admins", "dev", *flags, **options)
        started.append(Callers(daemon))
        return started[-1]

    yield start
    for callers in started:
        for api in callers.channels:
            api.close()


@pytest.fixture
def make_operator(lab):
    def make():
        lab.run("sacctmgr", "-i", "add", "user", DAEMON_USER, "account=guests", "adminlevel=operator")

    yield make
    subprocess.run(["sacctmgr", "-i", "delete", "user", DAEMON_USER], capture_output=True)


@pytest.fixture
def private_accounting(lab):
    with lab.private_accounting("jobs,users"):
        yield


@pytest.fixture
def reservation(lab):
    booking = ["starttime=now+10minutes", "duration=60", "users=ben", "nodes=h100-[01-02]"]
    lab.run("scontrol", "create", "reservation", "reservationname=launch", *booking)
    yield
    lab.run("scontrol", "delete", "reservationname=launch")


def start_jobs(lab):
    jobs = {
        user: lab.submit(user, f"--gres=gpu:{gpus}", "-w", "a100-01", f"--job-name={user}-plan")
        for user, _, gpus in OWN_NAMES.values()
    }
    for job in jobs.values():
        lab.wait_state(job, "RUNNING")
    return jobs


def first_event(api, **fields):
    with api.watch(**fields) as stream:
        return next(stream)


def check_public_part(api, job_ids):
    """Returns the replies."""
    replies = [
        api.call("ListNodes"),
        api.call("GetNode", name="a100-01"),
        api.call("ListGpuModels"),
        api.call("ListPartitions"),
        api.call("FindCapacity", gpus=8, nodes=6, gpu_model="a100"),
        api.call("GetStatus"),
    ]
    assert {job for node in replies[0]["nodes"] for job in node["job_ids"]} == job_ids
    assert set(replies[1]["node"]["job_ids"]) == job_ids
    assert replies[2]["gpus"]["allocated"] == 5
    return replies


def check_anonymous(api, jobs):
    replies = check_public_part(api, set())
    assert not re.search(r"\b(ana|ben|nlp)\b", json.dumps(replies))
    for method in ("ListJobs", "ListUsers", "ListAccounts"):
        assert api.error(method).status == "UNAUTHENTICATED"
    for job in (jobs["ana"], ABSENT):
        assert api.error("GetJob", id=job).status == "UNAUTHENTICATED"
        assert api.error("WaitJob", id=job).status == "UNAUTHENTICATED"
        assert api.error("BatchGetJobs", ids=[job]).status == "UNAUTHENTICATED"
    with pytest.raises(ApiError, match="UNAUTHENTICATED"):
        first_event(api, user="ana")


def check_sees(api, jobs, users):
    """The caller sees the jobs of `users`, and nothing of the others'."""
    replies = check_public_part(api, {jobs[user] for user in users})
    replies += [api.call(method) for method in ("ListJobs", "ListUsers", "ListAccounts")]
    listed, by_user, by_account = replies[-3:]
    if len(users) == 1:
        assert set(column(listed["jobs"], "user")) == set(users)
    assert {jobs[user] for user in users} <= set(column(listed["jobs"], "id"))
    assert listed["total_size"] == len(listed["jobs"])
    for shares, part in ((by_user["users"], 0), (by_account["accounts"], 1)):
        expected = {OWN_NAMES[user][part]: OWN_NAMES[user][2] for user in users}
        assert {share["name"]: share["gpus"]["running"] for share in shares} == expected
    for user, job in jobs.items():
        [result] = api.call("BatchGetJobs", ids=[job])["results"]
        event = first_event(api, ids=[job])
        named = api.call("ListJobs", name=f"{user}-plan", phase=["running"])
        assert named["total_size"] == (user in users)
        if user in users:
            assert api.job(job)["name"] == result["job"]["name"] == event["job"]["name"] == f"{user}-plan"
            assert api.call("WaitJob", id=job, until="started")["reached"]
            assert first_event(api, user=user)["job"]["user"] == user
        else:
            assert result["error"]["status"] == event["error"]["status"] == "NOT_FOUND"
            assert api.error("GetJob", id=job, detail=True).status == "NOT_FOUND"
            assert api.error("WaitJob", id=job).status == "NOT_FOUND"
            assert api.call("ListJobs", user=user)["total_size"] == 0
            said = json.dumps([replies, result, event, named])
            assert not re.search(rf"\b{user}\b", said)


def check_watches_stay_silent(lab, callers, jobs):
    """A change to one user's job sends nothing to another."""
    with contextlib.ExitStack() as stack:
        apis = [callers("ana", transport) for transport in TRANSPORTS]
        streams = [stack.enter_context(api.watch(ids=[jobs["ben"], jobs["ana"]])) for api in apis]
        for stream in streams:
            assert ["job" in next(stream) for _ in jobs] == [False, True]
        lab.run("scontrol", "update", f"job={jobs['ben']}", "name=renamed")
        callers.daemon.wait_refreshed()
        lab.run("scontrol", "update", f"job={jobs['ana']}", "name=renamed")
        assert [next(stream)["id"] for stream in streams] == [jobs["ana"]] * 2
    by_user = callers("ana", "grpc")
    by_user.deadline = 1
    with pytest.raises(ApiError, match="DEADLINE_EXCEEDED"):
        first_event(by_user, user="ben")


def check_reservations_start_is_not_told(callers):
    wish = {"gpus": 4, "gpu_model": "h100", "time_limit_seconds": 3600}
    assert "reserved for launch, from" in callers("root").call("FindCapacity", **wish)["explanation"]
    for who in ("ana", "anonymous"):
        for transport in TRANSPORTS:
            reply = callers(who, transport).call("FindCapacity", **wish)
            assert not reply["fits"]
            assert not re.search("launch|ben|reserved|Reservation", json.dumps(reply))
            assert reply["later"] == []
            assert reply["nearest"]["request"]["time_limit_seconds"] == 3600


def test_private_jobs_and_reservations_for_every_caller(lab, make_operator, reservation, serve):
    make_operator()
    lab.configure("PrivateData=jobs,reservations")
    jobs = start_jobs(lab)
    assert lab.run("squeue", "--noheader", "--format=%i", user="ana") == jobs["ana"]
    callers = serve()
    everyone = ["ana", "ben"]
    views = {"root": everyone, "ana": ["ana"], "token": everyone, "ben": ["ben"], "dev": everyone}
    for transport in TRANSPORTS:
        check_anonymous(callers("anonymous", transport), jobs)
        for who, users in views.items():
            check_sees(callers(who, transport), jobs, users)
        ana = callers("ana", transport)
        hidden, absent = (ana.error("GetJob", id=job).message for job in (jobs["ben"], ABSENT))
        assert hidden.replace(jobs["ben"], ABSENT) == absent
    check_reservations_start_is_not_told(callers)
    check_watches_stay_silent(lab, callers, jobs)

    # Each of these daemons keeps one snapshot, so all but the first caller meet cached replies.
    order = ["root", "anonymous", "ana", "ben", "token", "dev"]
    for sequence in (order, order[1:] + order[:1], order[2:] + order[:2]):
        callers = serve(interval="1h")
        for who in sequence:
            users = views.get(who, [])
            for api in (callers(who, transport) for transport in TRANSPORTS):
                check_public_part(api, {jobs[user] for user in users})
                for method, key in (("ListJobs", "user"), ("ListUsers", "name")):
                    items = (api.attempt(method) or {}).get(method[4:].lower(), [])
                    assert set(column(items, key)) & set(everyone) == set(users)
            metrics = callers.metrics(who)
            assert metrics.sum("slurmlens_gpus", state="allocated") == 5
            for name in ("slurmlens_user_gpus", "slurmlens_account_gpus"):
                assert metrics.sum(name, state="running") == (5 if users == everyone else None)


def test_a_daemon_that_cannot_see_all_jobs_says_so(lab, make_operator, serve):
    lab.configure("PrivateData=jobs")
    jobs = start_jobs(lab)
    callers = serve("--layout-interval", "200ms")
    for api in (callers("root", "http"), callers("ana", "grpc")):
        for method in ("ListJobs", "ListUsers", "ListAccounts"):
            assert "partial_jobs" in warning_codes(api.call(method))
        for job in (jobs["ana"], ABSENT):
            assert api.error("GetJob", id=job).status == "PERMISSION_DENIED"
        assert not any("pending_gpus" in p for p in api.call("ListPartitions")["partitions"])
    metrics = callers.metrics("root")
    assert metrics.sum("slurmlens_gpus", state="allocated") == 5
    assert not [s for s in metrics.samples if re.search("pending|user|account|_job", s.name)]

    make_operator()
    wait_until(lambda: callers.metrics("root").sum("slurmlens_user_gpus") == 5, "the operator's view")
    assert warning_codes(callers("root").call("ListJobs")) == []


def test_polls_tell_nothing_of_private_jobs(lab, make_operator, serve):
    """`squeue --only-job-state` gives anyone the state of any job."""
    lab.configure("PrivateData=jobs")
    jobs = start_jobs(lab)
    ids = [jobs["ben"], ABSENT]

    def errors(api):
        with api.watch("WaitJobs", ids=ids) as stream:
            told = {message["id"]: message for message in stream}
        assert not any("job" in message for message in told.values())
        assert len({told[job]["error"]["message"].replace(job, "") for job in ids}) == 1
        return {told[job]["error"]["status"] for job in ids}

    assert errors(serve(interval="1h")("root")) == {"PERMISSION_DENIED"}
    make_operator()
    wait_until(lambda: lab.run("squeue", "--noheader", user=DAEMON_USER), "the operator's view")
    callers = serve(interval="1h")
    with (
        callers("ben", "grpc").watch(ids=[jobs["ben"]]) as bens,
        callers("ana", "grpc").watch(ids=[jobs["ben"], jobs["ana"]]) as anas,
    ):
        assert next(bens)["job"]["phase"] == "RUNNING"
        assert sorted("job" in next(anas) for _ in jobs) == [False, True]
        lab.run("scancel", jobs["ben"])
        assert next(bens)["id"] == jobs["ben"]
        assert errors(callers("ana")) == {"NOT_FOUND"}
        lab.run("scancel", jobs["ana"])
        assert next(anas)["id"] == jobs["ana"]
    assert callers.daemon.source("jobs")["runs"] == 1


def test_slurmdbds_private_data(lab, private_accounting, make_operator, serve):
    make_operator()
    lab.configure("MinJobAge=2")
    job = lab.submit("ben", "--job-name=ben-plan", script="exit 3")
    untold = lab.run("sinfo", "--version").split()[-1] >= "26.05"
    callers = serve(*["--slurmdbd-private-data=jobs,users"] * untold)
    for transport in TRANSPORTS:
        ana, anonymous = callers("ana", transport), callers("anonymous", transport)
        assert set(ana.call("GetStatus")["private_data"]) == {"jobs", "users"}
        assert "vision" in column(ana.call("ListPartitions", user="ana")["partitions"], "name")
        assert ana.call("FindCapacity", user="ana", gpus=1)["fits"]
        for method in ("ListNodes", "ListPartitions", "FindCapacity"):
            fields = {"gpus": 1} if method == "FindCapacity" else {}
            for user in ("ben", "no-such-user"):
                assert ana.error(method, user=user, **fields).status == "PERMISSION_DENIED"
            assert anonymous.error(method, user="ana", **fields).status == "UNAUTHENTICATED"
            assert warning_codes(callers("dev", transport).call(method, user="ben", **fields)) == []

    lab.wait_forgotten(job)
    callers.daemon.wait_refreshed()
    assert lab.run("sacct", "--noheader", "--allusers", f"--jobs={job}", user="ana") == ""
    assert callers("ana").error("GetJob", id=job).status == "NOT_FOUND"
    for transport in TRANSPORTS:
        for who in ("ben", "token"):
            assert callers(who, transport).job(job)["exit_code"] == 3
        assert callers("ana", transport).error("GetJob", id=job, detail=True).status == "NOT_FOUND"
        assert callers("anonymous", transport).error("GetJob", id=job).status == "UNAUTHENTICATED"


def test_a_lookup_does_not_add_to_what_a_cache_file_has_made_public(lab, make_operator, folder, serve):
    make_operator()
    lab.configure("PrivateData=jobs")
    public = lab.start_job("ana")
    (folder / "squeue.json").write_text(lab.run("squeue", "--all", "--json"))
    (folder / "squeue.json").chmod(0o644)
    private = lab.start_job("ben")
    callers = serve("--read-cache", folder)
    assert callers("anonymous").job(public)["user"] == "ana"
    assert not callers("anonymous").job(public, detail=True)["steps"]
    assert callers("ana").job(public, detail=True)["steps"]
    for who in ("ben", "root"):
        assert callers(who).job(private)["user"] == "ben"
    for api in (callers("anonymous", "http"), callers("ana", "grpc")):
        assert api.error("GetJob", id=private).status == "NOT_FOUND"
    assert callers("ana").error("WaitJob", id=private, until="started").status == "NOT_FOUND"
    assert "job" not in first_event(callers("anonymous"), ids=[private])


@pytest.mark.parametrize(
    "word, methods, series",
    [
        ("nodes", ["ListNodes", "ListGpuModels", "ListPartitions"], "slurmlens_node_gpus"),
        ("partitions", ["ListPartitions"], "slurmlens_partition_gpus"),
    ],
)
def test_private_nodes_and_partitions(lab, make_operator, serve, word, methods, series):
    make_operator()
    lab.configure(f"PrivateData={word},usage")
    callers = serve()
    for who, status in (("ana", "PERMISSION_DENIED"), ("anonymous", "UNAUTHENTICATED")):
        for api in (callers(who, transport) for transport in TRANSPORTS):
            for method in methods:
                assert api.error(method).status == status
            assert api.error("FindCapacity", gpus=1).status == status
            assert "research" not in api.error("ListNodes", partition="typo").message
            assert "research" not in json.dumps(api.attempt("GetNode", name="a100-01"))
            assert "jobs" in api.call("ListJobs")
        assert callers.metrics(who).sum(series) is None
    assert callers("dev").call("ListGpuModels", partition="research")["gpus"]["total"] == 64
    assert callers.metrics("token").sum(series) >= 80
