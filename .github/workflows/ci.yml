name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always

jobs:
  checks:
    name: Tests and checks
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile default --no-self-update
      - run: bash .ci/run

  loom:
    name: loom and shuttle
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      # The oldest Rust that Cargo.toml promises.
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 xtask loom

  adoption:
    name: Adoption from outside
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo xtask adoption

  labs:
    name: Labs on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo xtask verify-labs --order
      - run: cargo test --locked --package xtask --test harness -- --include-ignored
