# The whole study: each entry is one call. docs/study.md has the sections and their keys.

hanoi:
  three_pegs: {n: 1..10, variant: "classic,linear,cyclic"}
  four_pegs: {n: 1..7, pegs: 4, variant: "classic,linear,cyclic,star"}
  london: {n: 3, variant: london}
  magnetic: {n: 1..7, variant: magnetic}

# Every strongly connected move set: 5 on three pegs, 83 on four.
survey:
  three_pegs: {n: 1..7}
  four_pegs: {n: 5, pegs: 4}

# The graphs whose distances are all counted, which takes a search from every state.
distances: {n: 6}

search:
  three_pegs: {n: 1..10, variant: all}
  classic: {n: 1..12, pegs: 4, count: true}
  cycle: {n: 1..40, pegs: 4, variant: cyclic, length_only: true}

life:
  lights: {file: data/patterns/lights.txt, steps: 100, stuck: corners, also: {stuck: none}}
  methuselahs:
    file: [data/patterns/r-pentomino.lif, data/patterns/acorn.lif, data/patterns/diehard.lif]
    steps: 6000
    until_settled: true
    cells: last
  glider: {file: data/patterns/glider.lif, steps: 40}
  gun: {file: data/patterns/gosper-gun.lif, steps: 240}
  brain: {soup: 32x32, topology: torus, rule: "Brian's Brain", density: 0.2, steps: 40}

census: {soups: 20000}

# Sides of square worlds.
basins: {n: 2..5, topology: [torus, box]}

# Ferry routes between invented islands, with the minutes of each crossing.
graphs: {file: data/networks/ferries.csv, undirected: true, distances: true}

explore: {file: pancake, n: 3..7}
