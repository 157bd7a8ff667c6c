# The Tower of Stanford: only the bottom disc of a stack must be its largest.
stacking: bottom
