- id: sqlverdict-dbt
  name: sqlverdict dbt
  description: Check the compiled dbt models that the staged files affect.
  entry: sqlverdict dbt
  language: python
  files: \.(sql|ya?ml)$
  require_serial: true
