"""Statistics that read saved predictions. Editing them makes no result stale."""
