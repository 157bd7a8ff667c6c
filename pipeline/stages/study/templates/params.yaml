# The whole study. Each entry is one call, with any options of its command, and any section may go.
# Sections: hanoi and survey (generate), search, distances, life (simulate), basins, census, graphs.

hanoi:
  classic: {n: 1..6, variant: classic}
  mine: {n: 1..6, moves: "12,21,23,31"}

life:
  glider: {file: inputs/glider.rle, rule: B3/S23, steps: 40}
  soups: {soup: 16x16, seeds: 1..5, rule: B36/S23, steps: 200}
