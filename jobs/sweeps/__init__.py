"""From a sweep file to checked trials. Nothing here writes."""
