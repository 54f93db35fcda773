name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The public API is checked against the commit of the last release.
          fetch-depth: 0
      - run: rustup toolchain install stable --profile minimal --component clippy,rustfmt
      - run: .ci/run
