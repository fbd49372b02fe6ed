# For a learner's fork: grades the attempts that a push changed, and summarises the practice log.
name: Practice log

on:
  push:
    paths:
      - labs/attempts/**
      - labs/practice-log.md
  workflow_dispatch:

permissions:
  contents: read

jobs:
  regrade:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo xtask regrade --since "$BEFORE"
        env:
          BEFORE: ${{ github.event.before }}
