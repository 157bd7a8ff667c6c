# The map of the study. Declare your own in params.yaml; this file serves any.
stages:
  plan:
    desc: Check params.yaml, and note each stage's calls, input files and code
    cmd: pipeline study --data data/study --stage plan
    params: [params.yaml: ]
{% if watched %}
    deps: [{{ watched | join(", ") }}]
{% else %}
    always_changed: true  # The inputs may be anywhere, and so may the installed package.
{% endif %}
    outs: [data/study/plan]
{% for stage in stages %}

  {{ stage.name }}:
    desc: {{ stage.purpose }}
    cmd: pipeline study --data data/study --stage {{ stage.name }}
    deps: [data/study/plan/{{ stage.name }}.json{% for name in stage.after %}, data/study/made/{{ name }}.json{% endfor %}]
    outs:
      - data/study/made/{{ stage.name }}.json
{% for table in stage.tables %}
      - data/study/{{ table.name }}
{% endfor %}
{% endfor %}

  report:
    desc: The page, its figures and the metrics
    cmd: pipeline study --data data/study --stage report --out reports/study
    deps: [data/study/made]
    outs: [reports/study: {cache: false}]

metrics: [reports/study/metrics.json]

plots:
{% for name, section in sections.items() %}
  - {{ section.plot }}: {x: {{ section.numbers[0] }}, y: {reports/study/tables/study_{{ name }}.csv: {{ section.numbers[1] }}}, template: by_entry}
{% endfor %}
