"""A name means the same in every filter."""

import itertools

import pytest

from harness.api import column, warning_codes


@pytest.mark.parametrize("method", ["ListJobs", "ListFinishedJobs"])
@pytest.mark.parametrize(
    "field, values",
    [("user", ["ana", "ben"]), ("user", ["6001"]), ("user", ["anna"]), ("account", ["NLP", "vision"]), ("partition", ["cpu", "research"])],
)
def test_a_filter_is_as_its_plural(api, method, field, values):
    one, many = api.call(method, **{field: ",".join(values)}), api.call(method, **{f"{field}s": values})
    assert column(one["jobs"], "id") == column(many["jobs"], "id")
    assert warning_codes(one) == warning_codes(many)
    assert bool(one["jobs"]) != ("unknown_name" in warning_codes(one))


@pytest.mark.parametrize("user", ["ana,ben", "6001"])
def test_a_watch_has_the_jobs_of_the_list(api, user):
    listed = column(api.call("ListJobs", user=user)["jobs"], "id")
    with api.watch(user=user) as stream:
        assert listed and [one["job"]["id"] for one in itertools.islice(stream, len(listed))] == listed


def test_a_watch_of_nobody_says_so(api):
    with api.watch(user="anna") as stream:
        first = next(stream)
    assert first["error"]["status"] == "NOT_FOUND" and "unknown_name" in warning_codes(first)


@pytest.mark.parametrize("q, found", [("CAFÉ", ["5", "20"]), ("straße café", ["5"]), ("ΟΔΟΣ", ["7"]), ("café οδος", [])])
def test_search_takes_words_in_any_case(slurm, monitor, q, found):
    slurm.set_job("5", NAME="café-STRASSE")
    slurm.set_job("7", NAME="οδος")
    assert column(monitor().wait_ready().http.call("ListJobs", q=q)["jobs"], "id") == found


def test_a_user_s_name_in_another_case_is_nobody(limits_daemon):
    api = limits_daemon.http
    assert any(limit.get("used") for limit in api.call("ListLimits", user="ben")["limits"])
    for method in ("ListLimits", "FindCapacity", "ListNodes"):
        assert api.error(method, user="Ben").status == "NOT_FOUND"
