"""These tests run the real daemon on fixtures. They need no Slurm."""

import pytest

from harness.browser import Browser
from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.limits_site import LimitsSite
from harness.paths import FIXTURES
from harness.process import is_sanitized
from harness.sockets import Sockets
from harness.unused import wait_indices
from harness.usage_site import wait_measured


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames or item.path.parent.name == "docs":
            item.add_marker("native")


@pytest.fixture(scope="module")
def replay():
    """A daemon that keeps one snapshot of fixtures/25.11, shared by the tests of a file."""
    with Daemon("--replay", FIXTURES / "25.11", "--interval", "1h") as daemon:
        yield daemon.wait_ready()


@pytest.fixture(scope="module")
def made_up():
    """Like `replay`, with made-up measurements of the GPUs."""
    with Daemon("--replay", FIXTURES / "made-up-gpu-use", "--interval", "1h", "--job-metrics") as daemon:
        yield wait_indices(daemon)


@pytest.fixture(scope="module")
def limits_site(tmp_path_factory):
    return LimitsSite(tmp_path_factory.mktemp("limits") / "slurm")


@pytest.fixture(scope="module")
def limits_daemon(limits_site):
    """Like `replay`, for the site with limits."""
    with Daemon("--replay", limits_site.folder, "--interval", "1h") as daemon:
        yield daemon.wait_ready().wait_tried()


@pytest.fixture
def full_site(start_daemon, tmp_path):
    """The site with limits, for one test."""
    return start_daemon("--replay", LimitsSite(tmp_path / "site").folder, "--interval", "1h").wait_ready().wait_tried()


@pytest.fixture(scope="module")
def measured():
    """The site that gathers what jobs use."""
    with Daemon("--replay", FIXTURES / "usage", "--interval", "200ms") as daemon:
        yield wait_measured(daemon)


@pytest.fixture
def api(replay):
    return replay.http


@pytest.fixture(params=["http", "grpc"])
def transport(request):
    """For tests whose subject is the transport. serving/test_transports_agree.py stands for the others."""
    return request.param


@pytest.fixture
def slurm(tmp_path):
    slurm = FakeSlurm(tmp_path / "slurm")
    yield slurm
    slurm.recover()


@pytest.fixture
def monitor(slurm, start_daemon):
    """Starts a daemon that runs the commands of `slurm` ten times a second."""

    def start(*flags, **options):
        return start_daemon("--slurm-bin", slurm.folder, "--interval", "100ms", *flags, **options)

    return start


@pytest.fixture
def daemon(monitor):
    return monitor().wait_ready()


@pytest.fixture
def client(daemon):
    return daemon.http


@pytest.fixture
def sockets():
    with Sockets() as sockets:
        yield sockets


@pytest.fixture(scope="session")
def chromium():
    if is_sanitized():
        pytest.skip("the page is the same in every build")
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """It fails the test if the page throws, or breaks its Content-Security-Policy."""
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.complaints() == []
