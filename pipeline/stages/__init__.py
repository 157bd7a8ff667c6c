"""The stages: each plans its jobs, calls the domain code and writes the tables."""
