"""`fetch`, against a server on loopback with the layout of NCBI's."""

import gzip
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner
from formats import series

from omicsweep.jobs.cli import main
from omicsweep.storage import geo_download, open_dataset

NO_VALUES = series("gene\ts1\ts2\ts3\n", "GPL11154")
COUNTS = "gene,one,two,three\nA,1,2,3\nB,4,5,6\n"
FILES = {
    "series/GSE2nnn/GSE2034/matrix/GSE2034_series_matrix.txt.gz": series(),
    "platforms/GPLnnn/GPL9/annot/GPL9.annot.gz": "^Annotation\n#ID = probe\n!platform_table_begin\n"
    "ID\tGene title\tGene symbol\ng1\tone\tTP53\ng2\ttwo\tA///B\n!platform_table_end\n",
    "series/GSEnnn/GSE7/matrix/GSE7-GPL9_series_matrix.txt.gz": series(),
    "series/GSEnnn/GSE7/matrix/GSE7-GPL6244_series_matrix.txt.gz": series(platform="GPL6244"),
    "platforms/GPL6nnn/GPL6244/soft/GPL6244_family.soft.gz": "^DATABASE\n!platform_table_begin\n"
    "ID\tgene_assignment\ng1\t---\ng2\tNM_1 // ESR1 // x /// NM_2 // ESR1 // x\n"
    "!platform_table_end\n^SAMPLE\n",
    "series/GSEnnn/GSE8/matrix/GSE8_series_matrix.txt.gz": NO_VALUES,
    "series/GSEnnn/GSE8/suppl/GSE8_raw_counts.csv.gz": COUNTS,
    "series/GSEnnn/GSE8/suppl/GSE8_normalized_counts.csv.gz": COUNTS.replace("A,", "N,"),
    "series/GSEnnn/GSE9/matrix/GSE9_series_matrix.txt.gz": NO_VALUES,
    "series/GSEnnn/GSE9/suppl/GSE9_RAW.tar": "",
    "series/GSEnnn/GSE10/matrix/GSE10_series_matrix.txt.gz": series(platform="GPL1"),
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    for name, content in FILES.items():
        (tmp_path / "geo" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "geo" / name).write_bytes(gzip.compress(content.encode()))

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            running.requests[self.path] += 1
            fault = running.faults.pop(0) if running.faults and self.path.endswith(".gz") else None
            if fault == "busy":
                self.send_error(503)
            elif fault == "cut":
                with self.send_head() as file:
                    self.wfile.write(file.read(20))
            else:
                super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as running:
        running.requests, running.faults = Counter(), []
        monkeypatch.setenv("OMICSWEEP_GEO_MIRROR", f"http://127.0.0.1:{running.server_port}/geo")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(geo_download, "FIRST_WAIT", 0)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def fetch(server):
    return lambda arguments: CliRunner().invoke(main, ["fetch", *arguments.split(), "-o", "d.zarr"])


@pytest.mark.parametrize(
    ("arguments", "features"),
    [
        ("gse2034", ["TP53", "g2"]),
        ("GSE2034 --keep-ids", ["g1", "g2"]),
        ("GSE7 --platform GPL6244", ["g1", "ESR1"]),
        ("GSE8", ["A", "B"]),
        ("GSE8 --file GSE8_normalized_counts.csv.gz", ["N", "B"]),
        ("GSE10", ["g1", "g2"]),
    ],
)
def test_a_series_becomes_a_store(fetch, arguments, features):
    result = fetch(arguments)
    assert result.exit_code == 0, result.stderr
    assert "series_matrix.txt.gz" in result.stderr
    dataset = open_dataset("d.zarr")
    assert list(dataset["feature"]) == features
    assert list(dataset["annotations"].sel(annotation="tissue")) == ["tumour", "", "normal"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("GDS1", "not a GEO series"),
        ("GSE404", "no series matrix"),
        ("GSE7", "'GPL6244', 'GPL9'. Fetch each with --platform"),
        ("GSE7 --platform GPL8", "Did you mean 'GPL9'"),
        ("GSE9", "GSE9_RAW.tar"),
        ("GSE8 --file x", "unknown supplementary file"),
    ],
)
def test_what_cannot_be_fetched_is_explained(fetch, tmp_path, arguments, message):
    result = fetch(arguments)
    assert (result.exit_code, (tmp_path / "d.zarr").exists()) == (2, False)
    assert message in result.stderr


def test_retries_recover_and_are_bounded(fetch, server, tmp_path):
    server.faults = ["busy"] * 9
    failed = fetch("GSE2034")
    assert (failed.exit_code, max(server.requests.values())) == (1, 4)
    assert "failed 4 times" in failed.stderr
    server.faults = ["busy", "cut", None, "cut"]
    assert fetch("GSE2034").exit_code == 0
    assert list(open_dataset("d.zarr")["feature"]) == ["TP53", "g2"]
