shop:
  target: ci
  outputs:
    prod: {type: duckdb, path: prod.duckdb, schema: analytics}
    ci: {type: duckdb, path: ci.duckdb, schema: pull_request}
