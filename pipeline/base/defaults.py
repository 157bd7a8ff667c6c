"""The version and each option's default, for the command line and the Python API alike."""

VERSION = "0.4.0"

DATA = "data/local"
REPORT = "reports/local"
STUDY = "params.yaml"

PEGS = 3
VARIANT = "classic"
VARIANTS_TO_GENERATE = "classic,linear,cyclic"
START_PEG = 1

STEPS, STEPS_TO_SETTLE = 100, 50_000
RULE = "B3/S23"
CELLS = "auto"
COUNTS = "all"
ENGINE = "auto"
SEEDS = 1
DENSITY = 0.5
SYMMETRY = "C1"
ROOT = "soup"
SPACE_TOPOLOGY = "torus"
