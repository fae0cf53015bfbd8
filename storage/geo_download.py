"""Download a GEO series, following the layout of NCBI's file server."""

import gzip
import http.client
import re
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, TypeVar
from urllib.parse import quote, unquote

import xarray as xr

from .errors import InputError, examples, unknown
from .importing import ImportOptions, load_dataset
from .readers import geo

T = TypeVar("T")

NCBI = "https://ftp.ncbi.nlm.nih.gov/geo"
TRIES, FIRST_WAIT, TIMEOUT = 4, 1.0, 60  # seconds; each wait doubles
MAX_DOWNLOAD, MAX_LISTING = 2**33, 2**24  # bytes
TABLE = re.compile(r".*\.((txt|tsv|csv|tab|gct)(\.(gz|bz2|xz|zip))?|xlsx?|h5ad)", re.I)

Progress = Callable[[str, int, int | None], None]  # the file, its bytes so far and in all


class NotFound(InputError):
    pass


@dataclass(frozen=True)
class Geo:
    url: str
    folder: Path  # for the downloads
    progress: Progress

    def fetch(
        self,
        accession: str,
        platform: str | None = None,
        file: str | None = None,
        options: ImportOptions | None = None,
        keep_ids: bool = False,
    ) -> tuple[xr.Dataset, list[str]]:
        accession, options, notes = accession.strip().upper(), options or ImportOptions(), []
        if not re.fullmatch(r"GSE\d+", accession):
            raise InputError(f"{accession!r} is not a GEO series. Those look like GSE2034.")
        home = _home("series", accession)
        series = self._download(f"{home}/matrix", self._series_file(home, accession, platform))
        samples = geo.read_samples(series)
        if file or not geo.has_values(series):
            counts = self._download(f"{home}/suppl", self._counts_file(home, accession, file))
            return load_dataset(counts, [series], options)
        if not (keep_ids or options.feature_map):
            platform = samples.get("platform_id", [""])[0]
            if not (symbols := self._symbols(platform)):
                notes.append(f"{platform} lists no gene symbols, so features keep their probe ids.")
            options = replace(options, feature_map=symbols)
        dataset, said = load_dataset(series, [], options)
        return dataset, said + notes

    def _series_file(self, home: str, accession: str, platform: str | None) -> str:
        pattern = re.compile(rf"{accession}(?:-(GPL\d+))?_series_matrix\.txt\.gz")
        files = {m[1]: m[0] for m in map(pattern.fullmatch, self._list(f"{home}/matrix")) if m}
        if not files:
            raise InputError(f"GEO has no series matrix for {accession}. Is it public?")
        if None in files or (len(files) == 1 and not platform):
            return next(iter(files.values()))
        if not platform:
            raise InputError(
                f"{accession} has several platforms, whose values do not share a scale: "
                f"{examples(files, 20)}. Fetch each with --platform."
            )
        if platform.upper() not in files:
            raise InputError(unknown(f"platform of {accession}:", platform, files))
        return files[platform.upper()]

    def _counts_file(self, home: str, accession: str, wanted: str | None) -> str:
        files = self._list(f"{home}/suppl")
        if wanted:
            if wanted not in files:
                raise InputError(unknown("supplementary file", wanted, files))
            return wanted
        tables = [name for name in files if TABLE.fullmatch(name) and name != "filelist.txt"]
        counts = [name for name in tables if "count" in name.lower()]
        raw = [name for name in counts if not re.search("norm|cpm|tpm|fpkm|rpkm", name, re.I)]
        if len(best := raw or counts or tables) != 1:
            remedy = (
                "Choose one with --file" if tables else "Join its samples' files into one table"
            )
            raise InputError(
                f"{accession} keeps its values in supplementary files, and no single one is "
                f"clearly the counts: {examples(files, 20) or 'there are none'}. {remedy}."
            )
        return best[0]

    def _symbols(self, platform: str) -> Path | None:
        """Prefer NCBI's own annotation, which only some platforms have, to the submitter's."""
        home = _home("platforms", platform)
        for folder, name in (
            ("annot", f"{platform}.annot.gz"),
            ("soft", f"{platform}_family.soft.gz"),
        ):
            target = self.folder / name.removesuffix(".gz")
            try:
                self._get(f"{home}/{folder}/{name}", partial(self._save_platform, target))
                if len(geo.read_platform(target)) > 1:
                    return target
            except (NotFound, geo.NoValues):
                continue
        return None

    def _list(self, folder: str) -> list[str]:
        try:
            page = self._get(f"{folder}/", lambda response: response.read(MAX_LISTING))
        except NotFound:
            return []
        names = map(unquote, re.findall(r'href="([^"?]+)"', page.decode(errors="replace")))
        return [name for name in names if not re.search(r"[/\\:]|^\.", name)]

    def _download(self, folder: str, name: str) -> Path:
        def save(response: http.client.HTTPResponse) -> None:
            total = response.length
            with (self.folder / name).open("wb") as file:
                while block := response.read(2**20):
                    self._wrote(file, block, name, total)
                if total and file.tell() < total:
                    raise ConnectionError(f"it stopped after {file.tell():,} of {total:,} bytes")

        self._get(f"{folder}/{quote(name)}", save)
        return self.folder / name

    def _save_platform(self, target: Path, response: http.client.HTTPResponse) -> None:
        """Stop after the platform's table: a family file goes on with all its samples."""
        with gzip.open(response) as text, target.open("wb") as file:
            tail = b""
            while b"!platform_table_end" not in tail and (block := text.read(2**20)):
                block += text.readline(2**20)
                self._wrote(file, tail := block, target.name, None)

    def _wrote(self, file: IO[bytes], block: bytes, name: str, total: int | None) -> None:
        file.write(block)
        if max(file.tell(), total or 0) > MAX_DOWNLOAD:
            raise InputError(f"{name} is over {MAX_DOWNLOAD:,} bytes, which is the limit.")
        self.progress(name, file.tell(), total)

    def _get(self, path: str, read: Callable[[http.client.HTTPResponse], T]) -> T:
        url, cause = f"{self.url.rstrip('/')}/{path}", None
        if not re.match("https?://", url):
            raise InputError(f"{self.url!r} is not an http or https address.")
        for attempt in range(TRIES):
            time.sleep(FIRST_WAIT * 2 ** (attempt - 1) if attempt else 0)
            try:
                with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
                    return read(response)
            except urllib.error.HTTPError as error:
                error.close()
                if error.code == 404:
                    raise NotFound(f"{url} does not exist.") from error
                cause = error
            except (OSError, http.client.HTTPException, EOFError, zlib.error) as error:
                cause = error
        raise ConnectionError(f"{url} failed {TRIES} times ({cause}). Try again later")


def _home(kind: str, accession: str) -> str:
    """GSE2034 is in GSE2nnn, and GPL96 in GPLnnn."""
    return f"{kind}/{re.sub(r'[0-9]{1,3}$', 'nnn', accession)}/{accession}"
