"""Reads the log of events."""

from harness.waiting import PATIENCE_SECONDS, wait_until


def read_all(api, after="", **filters):
    """Returns the events after a cursor, and the cursor from which to go on."""
    events = []
    while True:
        page = api.call("ListEvents", after=after, **filters)
        events += page["events"]
        after = page["cursor"]
        if not page["has_more"]:
            return events, after


def brief(events):
    """Such as "job_ended 7" or "node_down a100-01"."""
    return [f"{one['kind']} {one.get('job', {}).get('id') or one.get('node', {}).get('name', '')}".strip() for one in events]


def wait_for(api, wanted, after="", timeout=PATIENCE_SECONDS, **filters):
    """Returns the events after a cursor, once one of them is `wanted`, as brief() spells it."""

    def events():
        found = read_all(api, after, **filters)[0]
        return found if wanted in brief(found) else None

    return wait_until(events, wanted, timeout=timeout)
