# The map of the study. Declare your own in params.yaml; this file serves any.
stages:
  plan:
    desc: Check params.yaml, and note each stage's calls, input files and code
    cmd: pipeline study --data data/study --stage plan
    params: [params.yaml: ]
    deps: [pipeline, data/patterns]
    outs: [data/study/plan]

  generate:
    desc: Hanoi states and edges
    cmd: pipeline study --data data/study --stage generate
    deps: [data/study/plan/generate.json]
    outs:
      - data/study/made/generate.json
      - data/study/hanoi_states
      - data/study/puzzle_rules
      - data/study/hanoi_edges
      - data/study/puzzle_edges
      - data/study/puzzle_states

  search:
    desc: Hanoi searches from a tower
    cmd: pipeline study --data data/study --stage search
    deps: [data/study/plan/search.json]
    outs:
      - data/study/made/search.json
      - data/study/hanoi_searches
      - data/study/hanoi_layers
      - data/study/hanoi_farthest
      - data/study/hanoi_lengths
      - data/study/hanoi_diameters

  simulate:
    desc: Life runs
    cmd: pipeline study --data data/study --stage simulate
    deps: [data/study/plan/simulate.json]
    outs:
      - data/study/made/simulate.json
      - data/study/life_runs
      - data/study/life_sources
      - data/study/life_steps
      - data/study/life_cells
      - data/study/life_macrocells
      - data/study/life_milestones

  census:
    desc: What Catagolue's soups leave
    cmd: pipeline study --data data/study --stage census
    deps: [data/study/plan/census.json]
    outs:
      - data/study/made/census.json
      - data/study/life_censuses
      - data/study/life_tallies
      - data/study/life_finds

  basins:
    desc: All boards of small Life worlds
    cmd: pipeline study --data data/study --stage basins
    deps: [data/study/plan/basins.json]
    outs:
      - data/study/made/basins.json
      - data/study/life_spaces
      - data/study/life_attractors
      - data/study/life_depths
      - data/study/life_edges

  measure:
    desc: Your own graphs
    cmd: pipeline study --data data/study --stage measure
    deps: [data/study/plan/measure.json]
    outs:
      - data/study/made/measure.json
      - data/study/graph_metrics
      - data/study/graph_nodes

  analyze_hanoi:
    desc: Diameters and distances
    cmd: pipeline study --data data/study --stage analyze_hanoi
    deps: [data/study/plan/analyze_hanoi.json, data/study/made/generate.json]
    outs:
      - data/study/made/analyze_hanoi.json
      - data/study/hanoi_metrics
      - data/study/hanoi_transfers
      - data/study/hanoi_distances
      - data/study/hanoi_eccentricities

  analyze_life:
    desc: What the runs end as
    cmd: pipeline study --data data/study --stage analyze_life
    deps: [data/study/plan/analyze_life.json, data/study/made/simulate.json]
    outs:
      - data/study/made/analyze_life.json
      - data/study/life_summary
      - data/study/life_objects
      - data/study/life_measures

  report:
    desc: The page, its figures and the metrics
    cmd: pipeline study --data data/study --stage report --out reports/study
    deps: [data/study/made]
    outs: [reports/study: {cache: false}]

metrics: [reports/study/metrics.json]

plots:
  - diameters: {x: n, y: {reports/study/tables/study_hanoi.csv: diameter}, template: by_entry}
  - survey: {x: n, y: {reports/study/tables/study_survey.csv: diameter}, template: by_entry}
  - lengths: {x: n, y: {reports/study/tables/study_search.csv: length}, template: by_entry}
  - distances: {x: n, y: {reports/study/tables/study_distances.csv: mean_distance}, template: by_entry}
  - live_cells: {x: step, y: {reports/study/tables/study_life.csv: live}, template: by_entry}
  - activity: {x: entropy, y: {reports/study/tables/study_measures.csv: activity}, template: by_entry}
  - sorts_of_object: {x: soups, y: {reports/study/tables/study_census.csv: sorts}, template: by_entry}
  - attractors: {x: states, y: {reports/study/tables/study_basins.csv: attractors}, template: by_entry}
  - graphs: {x: nodes, y: {reports/study/tables/study_graphs.csv: diameter}, template: by_entry}
