# The Tower of Oxford: London without its capacities.
stacking: any
