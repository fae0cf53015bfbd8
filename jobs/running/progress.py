"""Notes and the progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich import progress
from rich.console import Console


class Progress:
    def __init__(self, quiet: bool) -> None:
        self.console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False)

    def say(self, *lines: str) -> None:
        for line in lines:
            self.console.print(line, soft_wrap=True)

    @contextmanager
    def bar(self, title: str, total: int) -> Iterator[Callable[[], None]]:
        """Yield a function to call once for each of `total` tasks."""
        columns = (
            progress.TextColumn(title),
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,}/{task.total:,} tasks"),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
        )
        with progress.Progress(*columns, console=self.console, refresh_per_second=4) as display:
            bar, done = display.add_task(title, total=total), 0

            def advance() -> None:
                nonlocal done
                done += 1
                display.update(bar, completed=min(done, total))  # some tasks run twice
                # A log file cannot show the live bar; give it a line for each tenth.
                new_tenth = 10 * done // total > 10 * (done - 1) // total
                if new_tenth and done < total and not self.console.is_terminal:
                    self.console.print(display)

            yield advance

    @contextmanager
    def downloads(self) -> Iterator[Callable[[str, int, int | None], None]]:
        """Yield a function to call with a file's name, its bytes so far and its size."""
        name = progress.TextColumn("{task.description}", markup=False)
        columns = name, progress.BarColumn(), progress.DownloadColumn()
        with progress.Progress(*columns, console=self.console) as display:
            bar = cache(lambda file: display.add_task(file, total=None))
            yield lambda file, done, size: display.update(bar(file), completed=done, total=size)
