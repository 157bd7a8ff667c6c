# The bottleneck tower: a disc may also lie above the next smaller one.
stacking: within 2
