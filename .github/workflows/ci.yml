name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # weekly, on the newest versions, to catch drift
  workflow_dispatch:

permissions:
  contents: read

env:
  VERSIONS: ${{ github.event_name == 'schedule' && '--unpinned' || '' }}

defaults:
  run:
    shell: bash

jobs:
  checks:
    name: Lint, types, tests, browser, site and slides
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # upgrades are tested from the first release's notebooks
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run ${VERSIONS:+"$VERSIONS"}

  learner:
    name: As a learner on ${{ matrix.os }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          path: mes leçons
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test ${VERSIONS:+"$VERSIONS"}
        working-directory: mes leçons
