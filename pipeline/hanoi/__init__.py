"""The Tower of Hanoi: move sets, states, legal moves, complete searches and optimal solutions."""
