# Copy to .github/workflows/ in a repository that has a dbt project at its root.
name: dbt refactors
on: pull_request
permissions:
  contents: read
jobs:
  sqlverdict:
    runs-on: ubuntu-latest
    env:
      DBT_SEND_ANONYMOUS_USAGE_STATS: "false"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install dbt and sqlverdict, apart since their dependencies differ
        env:
          # What pip installs sqlverdict from: git+URL@TAG of your clone, or a wheel.
          SQLVERDICT_SOURCE: ${{ vars.SQLVERDICT_SOURCE }}
        run: |
          pip install "dbt-core~=1.11.0" dbt-duckdb
          pipx install "$SQLVERDICT_SOURCE"
      - name: Compile the base branch
        # A pull request is checked out as a merge commit, whose first parent is the base.
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          dbt deps
          dbt compile --full-refresh
      - name: Compile the pull request
        run: |
          dbt deps
          dbt compile --full-refresh
      - name: Check and compare
        run: sqlverdict dbt --state "$RUNNER_TEMP/base/target" --select state:modified+ --github
