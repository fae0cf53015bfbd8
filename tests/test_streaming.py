"""Matrices that workers read in blocks. The limits are lowered, so that a small one is."""

from contextlib import contextmanager

import numpy as np
import pytest
from studies import assert_same_predictions, every_part, small_sweep

from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.jobs import run
from omicsweep.jobs.sweeps.preparation import prepare
from omicsweep.storage import InputError


def set_limits(held, block, per_task):
    from omicsweep.engine import streaming
    from omicsweep.storage import blocks

    before = streaming.MAX_HELD, blocks.BLOCK_VALUES, streaming.BLOCKS_PER_TASK
    streaming.MAX_HELD, blocks.BLOCK_VALUES, streaming.BLOCKS_PER_TASK = held, block, per_task
    return before


@contextmanager
def streaming(client):
    before = set_limits(600, 200, 2)
    client.run(set_limits, 600, 200, 2)
    try:
        yield
    finally:
        set_limits(*before)
        client.run(set_limits, *before)


def test_every_step_gives_the_same_in_blocks_on_any_number_of_workers(client, sweep, tmp_path):
    keys = {"models": {"logistic": {}}, "validation": {"scheme": "holdout", "inner_folds": 2}}
    content = every_part(tmp_path, **keys)
    held = sweep(content, "held").predictions
    with streaming(client):
        streamed = sweep(content, "streamed")
    prefixes = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.task_prefixes])
    assert any(prefix.endswith("_blocks") for prefix in prefixes)
    assert not streamed.failures
    np.testing.assert_allclose(
        streamed.predictions.filter(like="p_"), held.filter(like="p_"), atol=2e-3
    )
    with local_client(workers=1) as single, streaming(single):
        alone = run(content, tmp_path / "alone", single, quiet=True)
    assert_same_predictions(alone.predictions, streamed.predictions)


def test_a_step_that_must_hold_too_much_is_refused_with_the_remedy(tmp_path):
    def job(*pipeline):
        return prepare(small_sweep(tmp_path, pipeline=list(pipeline)), tmp_path / "run")

    room = 300e6 + 72 * 16 * 8
    with pytest.raises(InputError, match=r"mad_filter on study \(72 x 16.*select by anova"):
        job({"mad_filter": {"keep": 2}}).require_memory(room)
    blockwise = job("log", "quantile", {"select": {"method": "anova", "keep": 3}}, "mad_filter")
    blockwise.require_memory(room)
    assert blockwise.demand.bytes == 3 * 72 * 3 * 8
