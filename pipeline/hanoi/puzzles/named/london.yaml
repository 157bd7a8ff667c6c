# The Tower of London test. No tower fits on the last peg, so a problem needs a goal.
pegs: 3
stacking: any
capacity: [n, n-1, n-2]
