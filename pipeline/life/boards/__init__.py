"""What a run starts from: cells, rules and worlds."""
