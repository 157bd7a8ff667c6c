# The map of the study. Declare its entries in params.yaml, and add any stages of your own below.
# Outputs persist, so that a stage computes only what is new, and your own files in them stay.
stages:
  plan:
    desc: Check params.yaml, and note each stage's calls, input files and code
    cmd: pipeline study --data data/study --stage plan
    params: [params.yaml: ]
    deps: [pipeline, data/patterns, data/networks]
    outs: [data/study/plan: {persist: true}]

  generate:
    desc: Hanoi states and edges
    cmd: pipeline study --data data/study --stage generate
    deps: [data/study/plan/generate.json]
    outs:
      - data/study/made/generate.json: {persist: true}
      - data/study/hanoi_states: {persist: true}
      - data/study/hanoi_edges: {persist: true}
      - data/study/puzzle_edges: {persist: true}
      - data/study/puzzle_states: {persist: true}

  search:
    desc: Hanoi searches from a tower
    cmd: pipeline study --data data/study --stage search
    deps: [data/study/plan/search.json, data/study/made/generate.json]
    outs:
      - data/study/made/search.json: {persist: true}
      - data/study/puzzle_rules: {persist: true}
      - data/study/hanoi_searches: {persist: true}
      - data/study/hanoi_layers: {persist: true}
      - data/study/hanoi_farthest: {persist: true}
      - data/study/hanoi_lengths: {persist: true}
      - data/study/hanoi_diameters: {persist: true}

  grade:
    desc: The accuracy of answers
    cmd: pipeline study --data data/study --stage grade
    deps: [data/study/plan/grade.json]
    outs:
      - data/study/made/grade.json: {persist: true}
      - data/study/hanoi_accuracy: {persist: true}

  simulate:
    desc: Life runs
    cmd: pipeline study --data data/study --stage simulate
    deps: [data/study/plan/simulate.json]
    outs:
      - data/study/made/simulate.json: {persist: true}
      - data/study/life_runs: {persist: true}
      - data/study/life_sources: {persist: true}
      - data/study/life_steps: {persist: true}
      - data/study/life_cells: {persist: true}
      - data/study/life_macrocells: {persist: true}
      - data/study/life_milestones: {persist: true}
      - data/study/life_state_counts: {persist: true}

  census:
    desc: What Catagolue's soups leave
    cmd: pipeline study --data data/study --stage census
    deps: [data/study/plan/census.json]
    outs:
      - data/study/made/census.json: {persist: true}
      - data/study/life_censuses: {persist: true}
      - data/study/life_tallies: {persist: true}
      - data/study/life_finds: {persist: true}

  basins:
    desc: All boards of small Life worlds
    cmd: pipeline study --data data/study --stage basins
    deps: [data/study/plan/basins.json]
    outs:
      - data/study/made/basins.json: {persist: true}
      - data/study/life_spaces: {persist: true}
      - data/study/life_attractors: {persist: true}
      - data/study/life_depths: {persist: true}
      - data/study/life_edges: {persist: true}

  measure:
    desc: Your own graphs and puzzles
    cmd: pipeline study --data data/study --stage measure
    deps: [data/study/plan/measure.json]
    outs:
      - data/study/made/measure.json: {persist: true}
      - data/study/graph_metrics: {persist: true}
      - data/study/graph_nodes: {persist: true}
      - data/study/graph_edges: {persist: true}
      - data/study/graph_puzzles: {persist: true}
      - data/study/graph_layers: {persist: true}

  analyze_hanoi:
    desc: Diameters and distances
    cmd: pipeline study --data data/study --stage analyze_hanoi
    deps: [data/study/plan/analyze_hanoi.json, data/study/made/generate.json]
    outs:
      - data/study/made/analyze_hanoi.json: {persist: true}
      - data/study/hanoi_metrics: {persist: true}
      - data/study/hanoi_transfers: {persist: true}
      - data/study/hanoi_distances: {persist: true}
      - data/study/hanoi_eccentricities: {persist: true}

  analyze_life:
    desc: What the runs end as
    cmd: pipeline study --data data/study --stage analyze_life
    deps: [data/study/plan/analyze_life.json, data/study/made/simulate.json]
    outs:
      - data/study/made/analyze_life.json: {persist: true}
      - data/study/life_summary: {persist: true}
      - data/study/life_objects: {persist: true}
      - data/study/life_measures: {persist: true}

  report:
    desc: The page, its figures and the metrics
    cmd: pipeline study --data data/study --stage report --out reports/study
    deps: [data/study/made]
    outs: [reports/study: {cache: false, persist: true}]

metrics: [reports/study/metrics.json]

plots:
  - diameters: {x: n, y: {reports/study/tables/study_hanoi.csv: diameter}, template: by_entry}
  - survey: {x: n, y: {reports/study/tables/study_survey.csv: diameter}, template: by_entry}
  - lengths: {x: n, y: {reports/study/tables/study_search.csv: length}, template: by_entry}
  - distances: {x: n, y: {reports/study/tables/study_distances.csv: mean_distance}, template: by_entry}
  - accuracy: {x: n, y: {reports/study/tables/study_grades.csv: accuracy_at_n}, template: by_entry}
  - live_cells: {x: step, y: {reports/study/tables/study_life.csv: live}, template: by_entry}
  - activity: {x: entropy, y: {reports/study/tables/study_measures.csv: activity}, template: by_entry}
  - sorts_of_object: {x: soups, y: {reports/study/tables/study_census.csv: sorts}, template: by_entry}
  - attractors: {x: states, y: {reports/study/tables/study_basins.csv: attractors}, template: by_entry}
  - graphs: {x: nodes, y: {reports/study/tables/study_graphs.csv: diameter}, template: by_entry}
  - puzzles: {x: reached, y: {reports/study/tables/study_explore.csv: eccentricity}, template: by_entry}
