"""What the graph's nodes run on the workers. The planner decides which run, and on what."""
