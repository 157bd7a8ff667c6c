stages:
  generate:
    cmd:
      - pipeline generate --data data/study --n ${hanoi.three_pegs.n} --variant ${hanoi.three_pegs.variant}
      - pipeline generate --data data/study --n ${hanoi.four_pegs.n} --variant ${hanoi.four_pegs.variant} --pegs 4
      - pipeline generate --data data/study --n ${survey.three_pegs.n} --variant all
      - pipeline generate --data data/study --n ${survey.four_pegs.n} --variant all --pegs 4
    deps:
      - pipeline
    outs:
      - data/study/hanoi_states
      - data/study/hanoi_edges

  search:
    cmd:
      - pipeline search --data data/study --n ${search.three_pegs.n} --variant all
      - pipeline search --data data/study --n ${search.four_pegs.n} --variant all --pegs 4
      - pipeline search --data data/study --n ${search.classic.n} --pegs 4 --count
    deps:
      - pipeline
    outs:
      - data/study/hanoi_searches
      - data/study/hanoi_layers
      - data/study/hanoi_farthest

  simulate:
    cmd:
      - pipeline simulate --data data/study ${life.lights.file} --steps ${life.lights.steps}
      - pipeline simulate --data data/study ${life.lights.file} --steps ${life.lights.steps} --stuck ${life.lights.stuck}
      - >-
        pipeline simulate --data data/study --steps ${life.methuselahs.steps} --until-settled --cells last
        data/patterns/r-pentomino.lif data/patterns/acorn.lif data/patterns/diehard.lif
      - pipeline simulate --data data/study data/patterns/glider.lif --steps ${life.glider.steps}
      - pipeline simulate --data data/study data/patterns/gosper-gun.lif --steps ${life.gun.steps}
    deps:
      - ${life.lights.file}
      - data/patterns
      - pipeline
    outs:
      - data/study/life_runs
      - data/study/life_sources
      - data/study/life_steps
      - data/study/life_cells
      - data/study/life_macrocells
      - data/study/life_milestones

  basins:
    cmd: pipeline basins --data data/study --size ${basins.n} --topology torus --topology box
    deps:
      - pipeline
    outs:
      - data/study/life_spaces
      - data/study/life_attractors
      - data/study/life_depths
      - data/study/life_edges

  analyze_hanoi:
    cmd:
      - pipeline analyze --data data/study --only hanoi --radius --distances --n ${distances.n}
      - pipeline analyze --data data/study --only hanoi --radius
    deps:
      - data/study/hanoi_states
      - data/study/hanoi_edges
      - pipeline
    outs:
      - data/study/hanoi_metrics
      - data/study/hanoi_transfers
      - data/study/hanoi_distances
      - data/study/hanoi_eccentricities

  analyze_life:
    cmd: pipeline analyze --data data/study --only life
    deps:
      - data/study/life_runs
      - data/study/life_sources
      - data/study/life_steps
      - data/study/life_cells
      - data/study/life_macrocells
      - data/study/life_milestones
      - pipeline
    outs:
      - data/study/life_summary
      - data/study/life_objects

  report:
    cmd: pipeline report --data data/study --out reports/study
    deps:
      - data/study/hanoi_metrics
      - data/study/hanoi_transfers
      - data/study/hanoi_distances
      - data/study/hanoi_eccentricities
      - data/study/hanoi_searches
      - data/study/hanoi_layers
      - data/study/hanoi_farthest
      - data/study/life_runs
      - data/study/life_sources
      - data/study/life_steps
      - data/study/life_cells
      - data/study/life_macrocells
      - data/study/life_milestones
      - data/study/life_summary
      - data/study/life_objects
      - data/study/life_spaces
      - data/study/life_attractors
      - data/study/life_depths
      - pipeline
    outs:
      - reports/study:
          cache: false

metrics:
  - reports/study/metrics.json

plots:
  - diameters:
      template: .dvc/plots/by_variant.json
      x: n
      y:
        reports/study/tables/hanoi_metrics.csv: diameter
  - live_cells:
      template: .dvc/plots/by_run.json
      x: step
      y:
        reports/study/tables/life_steps.csv: live
  - reports/study/figures/growth-diameter-p3.svg
