"""ListLimits, ListReservations and the metrics of limits, on the site with limits."""

import pytest

from harness.api import column, pick, warning_codes
from harness.daemon import Daemon
from harness.limits_site import DAY, HOUR, LimitsSite
from harness.waiting import wait_until
from released.lists import REPLAY

UNREAD_LIMITS = "the limits of QOS and associations, which could not all be read"


@pytest.fixture
def api(limits_daemon):
    return limits_daemon.http


@pytest.fixture(scope="module")
def released_replay():
    with Daemon("--replay", REPLAY, "--interval", "1h") as daemon:
        yield daemon.wait_tried()


def rows(api, *keys, scope=None, **fields):
    limits = api.call("ListLimits", **fields)["limits"]
    return [pick(limit, *keys) for limit in limits if scope in (None, limit["scope"])]


def gpu_limits(daemon):
    metrics = daemon.metrics()
    users = metrics.select("slurmlens_user_gpu_limit")
    return metrics.sum_by("account", "slurmlens_account_gpu_limit"), {
        pick(sample.labels, "user", "qos"): sample.value for sample in users
    }


def test_a_users_limits_come_in_order_with_their_use(api):
    assert rows(api, "scope", "name", "rule", "resource", "limit", "used", "unit", user="dev") == [
        ("qos", "gpu-only", "MinTRESPerJob", "gres/gpu", 1, None, "count"),
        ("qos", "normal", "MaxTRESPerUser", "gres/gpu", 12, 8, "count"),
        ("qos", "normal", "MaxTRESPerUser", "gres/gpu:h100", 2, 0, "count"),
        ("qos", "normal", "MaxWall", "time", 2 * DAY, None, "seconds"),
        ("qos", "small", "MaxSubmitJobsPerUser", "jobs", 2, 0, "count"),
        ("qos", "small", "MaxTRESPerJob", "cpu", 8, None, "count"),
        ("qos", "small", "MaxTRESPerJob", "gres/gpu", 1, None, "count"),
        ("qos", "small", "MaxTRESPerJob", "mem", 64 << 30, None, "bytes"),
        ("association", "guests", "GrpTRES", "gres/gpu", 10, 8, "count"),
        ("partition", "interactive", "MaxNodes", "node", 1, None, "count"),
        ("partition", "interactive", "MaxTime", "time", 8 * HOUR, None, "seconds"),
        ("partition", "research", "MaxTime", "time", 7 * DAY, None, "seconds"),
        ("partition", "shared", "MaxTime", "time", 12 * HOUR, None, "seconds"),
    ]
    assert warning_codes(api.call("ListLimits", user="dev")) == []


def test_a_partitions_qos_names_that_partition(api):
    assert {name: partitions for name, partitions in rows(api, "name", "partitions", scope="qos")} == {
        "capped": [],
        "gpu-only": ["research"],
        "long": [],
        "normal": [],
        "small": ["interactive"],
    }


NLP, VISION = ("nlp", None, 40, 36, "count"), ("vision", None, 600_000, 0, "minutes")


@pytest.mark.parametrize(
    "fields, expected",
    [
        ({}, [NLP, VISION]),
        ({"user": "cai"}, [NLP, VISION]),
        ({"user": "cai", "account": "NLP"}, [NLP]),
        ({"account": "vision-video"}, [VISION]),
        ({"account": "guests"}, []),
        ({"user": "dev"}, [("guests", "dev", 10, 8, "count")]),
        ({"user": "dev", "account": "nlp"}, []),
    ],
)
def test_user_and_account_choose_the_associations(api, fields, expected):
    assert rows(api, "name", "user", "limit", "used", "unit", scope="association", **fields) == expected


def test_reservations_say_when_where_and_for_whom(api, limits_site):
    reservations = api.call("ListReservations")["reservations"]
    assert [pick(one, "name", "active", "nodes", "gpus", "users", "accounts", "usable") for one in reservations] == [
        ("course", False, ["plain-01"], 4, [], ["nlp"], None),
        ("firmware", False, ["mig-01", "shard-01"], 8, ["root"], [], None),
        ("paper", True, ["a100-07"], 8, ["ana"], [], None),
    ]
    hours = [[limits_site.hours_until(one[key]) for key in ("start_time", "end_time")] for one in reservations]
    assert hours == [[48, 56], [12, 16], [0, 72]]
    assert "MAINT" in reservations[1]["flags"]
    assert reservations[2]["gpu_models"] == ["a100"]


@pytest.mark.parametrize(
    "user, usable", [("ana", [False, False, True]), ("cai", [True, False, False]), ("dev", [False] * 3)]
)
def test_a_user_learns_which_reservations_are_usable(api, user, usable):
    assert column(api.call("ListReservations", user=user)["reservations"], "usable") == usable


@pytest.mark.parametrize("method, key, count", [("ListLimits", "limits", 19), ("ListReservations", "reservations", 3)])
def test_pages_add_up_to_the_list(api, method, key, count):
    pages = list(api.pages(method, page_size=2))
    assert [len(page[key]) for page in pages] == [2] * (count // 2) + [1]
    assert set(column(pages, "total_size")) == {count}
    assert [item for page in pages for item in page[key]] == api.call(method)[key]


@pytest.mark.parametrize("method", ["ListLimits", "ListReservations"])
def test_bad_requests_are_named(api, method):
    token = api.call("ListNodes", page_size=1)["next_page_token"]
    for field, value, status in [
        ("page_token", token, "INVALID_ARGUMENT"),
        ("user", "a b", "INVALID_ARGUMENT"),
        ("user", "nope", "NOT_FOUND"),
        *([("account", "nope", "NOT_FOUND")] if method == "ListLimits" else []),
    ]:
        error = api.error(method, **{field: value})
        assert error.status == status and field in error.message


def test_gpu_limits_are_metrics(limits_daemon):
    assert gpu_limits(limits_daemon) == (
        {"nlp": 40},
        {(user, "normal"): 12 for user in ("ana", "ben", "cai", "dev", "root")}
        | {(user, "long"): 4 for user in ("ana", "ben", "cai")}
        | {("dev", ""): 10},
    )
    assert limits_daemon.metrics().promtool_complaints() == ""


def test_limits_and_their_use_follow_slurm(tmp_path, start_daemon):
    site = LimitsSite(tmp_path / "slurm")
    daemon = start_daemon("--replay", site.folder, "--interval", "100ms", "--layout-interval", "100ms").wait_tried()

    def of_nlp():
        return rows(daemon.http, "limit", "used", scope="association", account="nlp")

    assert (of_nlp(), gpu_limits(daemon)[0]) == ([(40, 36)], {"nlp": 40})
    site.forget("1")
    site.replace("sacctmgr.txt", "gres/gpu=40", "gres/gpu=48")
    wait_until(lambda: of_nlp() == [(48, 28)], "the new limit and use")
    assert gpu_limits(daemon)[0] == {"nlp": 48}

    site.replace("scontrol-config.txt", "associations,limits,qos", "associations,qos")
    wait_until(lambda: of_nlp() == [], "limits that are not enforced to go")
    assert gpu_limits(daemon) == ({}, {})
    assert set(rows(daemon.http, "scope")) == {("partition",)}


def test_a_released_replay_folder_serves_and_names_its_gaps(released_replay):
    api = released_replay.http
    fit = api.call("FindCapacity", user="ana", partition="burst")
    assert pick(fit, "fits", "unchecked") == (True, [UNREAD_LIMITS])
    assert warning_codes(api.call("ListLimits", user="ana")) == ["limits_unknown"]
    assert rows(api, "name", "rule", user="ana") == [("debug", "MaxTime"), ("research", "MaxTime")]
    assert column(api.call("ListReservations")["reservations"], "name") == ["deadline", "patching"]
    assert "QOSMaxJobsPerUserLimit" in api.job("25")["explanation"]
    assert gpu_limits(released_replay) == ({}, {})


@pytest.mark.parametrize(
    "file, phrase",
    [
        ("sacctmgr-qos.txt", UNREAD_LIMITS),
        ("scontrol-assoc-mgr.txt", "what has been used of a GrpTRESMins limit, which could not be read"),
        ("scontrol-reservations.txt", "reservations, which could not be read"),
    ],
)
def test_a_fit_names_what_could_not_be_read(tmp_path, start_daemon, file, phrase):
    site = LimitsSite(tmp_path / "slurm")
    (site.folder / file).unlink()
    api = start_daemon("--replay", site.folder).wait_tried().http
    fit = api.call("FindCapacity", user="ana", gpu_model="l40s", time_limit_seconds=HOUR)
    assert pick(fit, "fits", "unchecked") == (True, [phrase])
    if "reservations" in file:
        assert "reservations_unknown" in warning_codes(fit)
        assert api.error("ListReservations").status == "UNAVAILABLE"
    if "qos" in file:
        assert [job_id for job_id in ("12", "13", "14") if "advice" in api.job(job_id)] == []
    if "assoc-mgr" in file:
        assert rows(api, "limit", "used", scope="association", user="ana") == [(600_000, None)]


def test_hidden_nodes_that_could_not_be_read_take_back_only_a_never(tmp_path, start_daemon):
    site = LimitsSite(tmp_path / "slurm")
    (site.folder / "sinfo-hidden.txt").unlink()
    api = start_daemon("--replay", site.folder).wait_tried().http
    assert pick(api.call("FindCapacity", user="ana", gpus=1), "fits", "unchecked") == (True, [])
    phrase = "powered-down cloud nodes, which Slurm hides without PrivateData=cloud"
    assert pick(api.call("FindCapacity", user="ana", gpus=99), "fits", "never", "unchecked") == (False, False, [phrase])
