"""Execute a sweep's plan on two workers, with no tables, to see what the engine alone costs."""

import time
from typing import NamedTuple

from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.engine.scheduling.executor import Execution
from omicsweep.engine.scheduling.packing import pack
from omicsweep.jobs.sweeps.preparation import prepare


class Cost(NamedTuple):
    worker_seconds: float
    client_seconds_per_task: float  # of processor time, the scheduler's included


def execute(sweep, out, paths=True):
    job = prepare(sweep, out)
    for store, dataset in job.matrices.items():
        job.folder.ensure_store(store, dataset)
    tasks, results = pack(job.plan, (), alone=() if paths else job.plan.nodes), job.folder.results
    with local_client(2) as client:
        started = time.process_time()
        assert not Execution(job.plan, results, client, lambda outcome: None).run(tasks).failed
        spent = time.process_time() - started
    return Cost(sum(results.seconds().values()), spent / len(tasks))
