"""The methods of the step `select`."""
