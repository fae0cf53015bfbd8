"""A first look at a file, to tell its format by content: suffixes are unreliable."""

import zipfile
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from .text import peek, read_lines, require_modest_expansion

MAX_ARCHIVE = 2**30  # bytes when unpacked; spreadsheets are parsed in memory


class Probe:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._start = file.read(8)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error

    def starts(self, signature: bytes) -> bool:
        return self._start.startswith(signature)

    @cached_property
    def hdf5_keys(self) -> list[str]:
        if not self.starts(b"\x89HDF"):
            return []
        import h5py

        try:
            with h5py.File(self.path) as file:
                return list(file)
        except OSError as error:
            raise InputError(f"{self.path} is a damaged HDF5 file: {error}.") from error

    @cached_property
    def members(self) -> list[str]:
        if not self.starts(b"PK\x03\x04"):
            return []
        try:
            with zipfile.ZipFile(self.path) as archive:
                members = archive.infolist()
        except zipfile.BadZipFile as error:
            raise InputError(
                f"{self.path} is a damaged zip archive; its end is missing."
            ) from error
        size, names = sum(member.file_size for member in members), [m.filename for m in members]
        require_modest_expansion(self.path, size, self.path.stat().st_size)
        if self.path.suffix.lower() != ".zip" and size > MAX_ARCHIVE:
            raise InputError(
                f"{self.path} unpacks to over {MAX_ARCHIVE:,} bytes. Export it as text."
            )
        if (
            self.path.suffix.lower() == ".zip"
            and len([n for n in names if "__MACOSX" not in n]) > 1
        ):
            raise InputError(f"{self.path} holds several files. Unzip it, and name one.")
        return names

    @cached_property
    def text(self) -> str:
        """The first lines."""
        return "".join(line for _, line in peek(read_lines(self.path))[0])
