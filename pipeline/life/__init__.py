"""Life-like cellular automata: rules, worlds, pattern files, the engine, and how runs end."""
