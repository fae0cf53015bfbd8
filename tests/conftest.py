import signal

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.jobs import run

# A shell starts background jobs deaf to Ctrl-C, and their children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The oracles' idle threads would spin on the cores that the workers need."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def client():
    with local_client(workers=2) as client:
        yield client


@pytest.fixture
def sweep(client, tmp_path):
    """Run a sweep on the shared worker processes."""

    def run_sweep(content, out="run", **options):
        return run(content, tmp_path / out, client, quiet=True, **{"report": False} | options)

    return run_sweep
