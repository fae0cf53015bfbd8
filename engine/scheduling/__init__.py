"""Where and when results are computed, never what they are."""
