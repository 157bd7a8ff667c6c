hanoi:
  three_pegs: {n: 1..10, variant: "classic,linear,cyclic"}
  four_pegs: {n: 1..7, variant: "classic,linear,cyclic,star"}

# Every strongly connected move set: 5 on three pegs, 83 on four.
survey:
  three_pegs: {n: 1..7}
  four_pegs: {n: 5}

# The graphs whose distances are all counted, which takes a search from every state.
distances: {n: 1..6}

search:
  three_pegs: {n: 1..10}
  four_pegs: {n: 7}
  classic: {n: 1..12}

life:
  lights: {file: data/patterns/lights.txt, steps: 100, stuck: corners}
  methuselahs: {steps: 6000}
  glider: {steps: 40}
  gun: {steps: 240}

# Sides of square worlds, each as a torus and as a box.
basins: {n: 2..5}
