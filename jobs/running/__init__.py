"""Start workers, run a sweep, record it, and follow its progress."""
