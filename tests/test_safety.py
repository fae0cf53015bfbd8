"""Guarantee 5."""

import ipaddress
import json
import subprocess
import sys
import urllib.request
import zipfile

import numpy as np
import psutil
import pytest
from studies import EVERY_PART, every_part, simulate, small_sweep

from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.storage import InputError
from omicsweep.storage.results import Results
from omicsweep.storage.run_folder import RunFolder


def test_everything_listens_on_loopback_even_when_the_usual_port_is_busy(client):
    with local_client(workers=1) as second:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [s for p in processes if p.status() != "zombie" for s in p.net_connections()]
        listening = [socket.laddr.ip for socket in sockets if socket.status == "LISTEN"]
        assert len(listening) >= 8
        assert all(ipaddress.ip_address(address).is_loopback for address in listening)
        assert second.dashboard_link != client.dashboard_link
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Bokeh" in direct.open(second.dashboard_link).read()


def test_opening_a_run_imports_no_user_class_and_needs_no_data(sweep, tmp_path):
    models = EVERY_PART["models"] | {"mine": {"class": "user_classes.Troubled", "flag": "absent"}}
    sweep(every_part(tmp_path, models=models))
    (tmp_path / "matrix.csv").unlink()
    script = (
        "import sys, omicsweep.jobs\n"
        "events = []\n"
        "open_run = omicsweep.jobs.open_run\n"
        "sys.addaudithook(lambda name, _: events.append(name))\n"
        "run = open_run(sys.argv[1])\n"
        "assert len(run.tables['predictions']) and 'mine' in set(run.scores['model'])\n"
        "assert 'pickle.find_class' not in events and 'user_classes' not in sys.modules\n"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "run"]).returncode == 0


def test_a_pickle_in_a_result_is_not_loaded(tmp_path):
    with zipfile.ZipFile(tmp_path / "k.zip", "w") as archive:
        archive.writestr("k.json", "{}")
        with archive.open("k/x.npy", "w") as member:
            np.save(member, np.array([{}], object))
    with pytest.raises(ValueError, match="allow_pickle"):
        Results(tmp_path)["k"]


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_someone_elses_folder_is_left_alone(sweep, tmp_path, name):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text("{}")
    with pytest.raises(InputError, match="not an omicsweep run"):
        sweep(small_sweep(tmp_path))
    assert [path.name for path in (tmp_path / "run").iterdir()] == [name]


def test_a_run_of_other_data_is_not_replaced_unasked(sweep, tmp_path):
    sweep(small_sweep(tmp_path))
    other = small_sweep(tmp_path / "other", simulate(seed=1))
    with pytest.raises(InputError, match="--recompute"):
        sweep(other | {"datasets": {"other": other["datasets"]["study"]}})


def test_a_newer_run_format_is_refused(sweep, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        sweep(small_sweep(tmp_path))


def test_two_writers_cannot_share_a_run(sweep, tmp_path):
    with RunFolder(tmp_path / "run").locked(), pytest.raises(InputError, match="Another omicsweep"):
        sweep(small_sweep(tmp_path))
