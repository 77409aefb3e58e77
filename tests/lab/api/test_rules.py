"""A changed rule counts within its promised time, and a late slurmdbd loses nothing."""

import re
import time
from datetime import datetime

from harness.api import column, warning_codes
from harness.waiting import wait_until

RARE_LAYOUT = ("--layout-interval", "1h")


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def test_new_private_data_counts(lab, monitor):
    job = lab.start_job("ana")
    api = monitor(*RARE_LAYOUT, interval="1s").http
    assert job in column(api.call("ListJobs")["jobs"], "id")
    lab.reconfigure("PrivateData=jobs")
    wait_until(lambda: api.attempt("ListJobs") is None, "jobs to be private")
    assert api.error("GetJob", id=job).status == "UNAUTHENTICATED"


def test_a_fit_whose_rules_were_read_after_a_new_reservation_has_it(lab, monitor):
    api = monitor(*RARE_LAYOUT, interval="1s").grpc
    request = {"gpus": 1, "partition": "research", "user": "ana", "time_limit_seconds": 3600}
    assert api.call("FindCapacity", **request)["fits"]
    lab.run("scontrol", "create", "reservation", "ReservationName=repair", "StartTime=now+10minutes", "Duration=60",
            "Nodes=ALL", "Users=root", "Flags=MAINT,IGNORE_JOBS")  # fmt: skip
    try:
        made = time.time()

        def with_later_rules():
            reply = api.call("FindCapacity", **request)
            return seconds_of(reply["rules_read_at"]) > made and reply

        reply = wait_until(with_later_rules, "rules from after the reservation")
        assert not reply["fits"] and reply["blockers"][0]["rule"] == "Reservation"
    finally:
        lab.run("scontrol", "delete", "ReservationName=repair")


def test_a_start_just_as_slurmdbd_comes_back_loses_no_job(lab, monitor):
    lab.configure("MinJobAge=2")
    lab.stop("slurmdbd")
    began = time.time()
    jobs = [lab.submit("ana", "-p", "cpu", script="exit 3") for _ in range(20)]
    lab.wait_forgotten(*jobs)
    assert int(re.search(r"DBD Agent queue size: *(\d+)", lab.run("sdiag"))[1]) >= 20
    lab.start("slurmdbd")
    api = monitor().http

    def whole_history():
        reply = api.call("ListFinishedJobs", ids=jobs)
        return seconds_of(reply["covered_since"]) < began and reply

    # The first reply that claims to be whole must be so.
    reply = wait_until(whole_history, "a whole history", timeout=120)
    assert sorted(column(reply["jobs"], "id")) == sorted(jobs)
    assert set(column(reply["jobs"], "state")) == {"FAILED"} and "partial_history" not in warning_codes(reply)
