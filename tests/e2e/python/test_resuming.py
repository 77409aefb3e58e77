"""Waits, watches and events go on across a restart of the daemon, blocking and in asyncio."""

import asyncio
import queue
import threading

import pytest

from harness.waiting import PATIENCE_SECONDS, wait_until

pytestmark = pytest.mark.native


class Caller:
    """Calls one method in a thread. next() gives each reply, or raises the call's error, and then gives None."""

    def __init__(self, slurmlens, style, address, method, *arguments, **options):
        self._replies = queue.Queue()
        self._stop = lambda: None
        self._thread = threading.Thread(target=self._run, args=(getattr(self, style), slurmlens, address, method, arguments, options))

    def _run(self, style, *details):
        try:
            style(*details)
            self._replies.put(None)
        except BaseException as error:
            self._replies.put(error)

    def blocking(self, slurmlens, address, method, arguments, options):
        with slurmlens.Client(address) as client:
            self._stop = client.close
            result = getattr(client, method)(*arguments, **options)
            for reply in [result] if method == "wait_job" else result:
                self._replies.put(reply)

    def asyncio(self, slurmlens, address, method, arguments, options):
        async def call():
            loop, task = asyncio.get_running_loop(), asyncio.current_task()
            self._stop = lambda: loop.is_closed() or loop.call_soon_threadsafe(task.cancel)
            async with slurmlens.AsyncClient(address) as client:
                result = getattr(client, method)(*arguments, **options)
                if method == "wait_job":
                    self._replies.put(await result)
                    return
                async for reply in result:
                    self._replies.put(reply)

        asyncio.run(call())

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop()
        self._thread.join(PATIENCE_SECONDS)
        assert not self._thread.is_alive()

    def __next__(self):
        reply = self._replies.get(timeout=PATIENCE_SECONDS)
        if isinstance(reply, BaseException):
            raise reply
        return reply


@pytest.fixture(params=["blocking", "asyncio"])
def calling(request, slurmlens, site):
    return lambda *arguments, **options: Caller(slurmlens, request.param, site.address, *arguments, **options)


def wait_answered(site, method):
    wait_until(lambda: site.daemon.metrics().sum("slurmlens_requests_total", method=method, transport="grpc"), method)


def test_a_wait_learns_of_an_end_that_came_while_the_daemon_was_away(site, calling, caplog):
    with calling("wait_job", "5") as call:
        wait_answered(site, "GetStatus")
        site.stop()
        wait_until(lambda: "trying again" in caplog.text, "a warning")
        site.slurm.end_job("5", "FAILED", "3:0")
        site.start()
        reply = next(call)
    assert (reply.reached, reply.job.exit_code) == (True, 3)


def test_a_wait_for_many_gives_each_once(site, calling):
    with calling("wait_jobs", ["2", "5", "999"]) as call:
        assert {next(call).id, next(call).id} == {"2", "999"}
        site.kill()
        site.slurm.end_job("5")
        site.start()
        last = next(call)
        assert (last.id, last.job.phase, next(call)) == ("5", "SUCCEEDED", None)


def test_a_wait_ends_at_its_timeout(calling):
    with calling("wait_job", "5", timeout_seconds=0.1) as call:
        reply = next(call)
    assert (reply.reached, reply.job.phase) == (False, "RUNNING")


def test_a_wait_whose_time_runs_out_without_a_daemon_is_an_error(slurmlens, site):
    with slurmlens.Client(site.address) as client:
        client.get_status()
        site.stop()
        with pytest.raises(slurmlens.Unreachable):
            client.wait_job("5", timeout_seconds=1)


def test_a_watch_goes_on_with_the_present_state(site, calling):
    with calling("watch_jobs", ["5"]) as call:
        assert next(call).job.phase == "RUNNING"
        site.stop()
        site.slurm.end_job("5", "TIMEOUT")
        site.start()
        assert next(call).job.state == "TIMEOUT"


def test_events_come_once_also_if_none_came_before_the_restart(site, calling):
    site.daemon.wait_refreshed()
    with calling("watch_events", kinds=["job_ended"], ids=["5", "7"]) as call:
        wait_answered(site, "ListEvents")
        for job_id in ("5", "7"):
            site.stop()
            site.slurm.end_job(job_id)
            site.start().wait_ready().wait_refreshed()
            event = next(call)
            assert (event.kind, event.job.id) == ("job_ended", job_id)


def test_a_list_is_the_same_in_both_styles_and_blocking_calls_work_inside_a_loop(slurmlens, site):
    async def read():
        async with slurmlens.AsyncClient(site.address) as client:
            ours = [job.id async for job in client.list_jobs(page_size=4)]
            with pytest.raises(slurmlens.NotFound):
                await client.get_node("nowhere")
        with slurmlens.Client(site.address) as client:
            return ours, [job.id for job in client.list_jobs()]

    paged, whole = asyncio.run(read())
    assert paged == whole and len(whole) > 8
