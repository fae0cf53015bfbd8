"""Tables. All derive from saved predictions, so changing one never refits a model."""
