# The smoke contract needs no Rust, model or server, so it is checked apart from everything else.
name: Red-team smoke

on:
  push:
    branches: [main]
    paths: &paths
      - .github/workflows/redteam-smoke.yml
      - bin/**
      - package.json
      - package-lock.json
      - tsconfig.json
      - src/support/**
      - src/records/**
      - src/cli/**
      - src/commands/outputs.ts
      - src/commands/redteam-smoke.ts
      - src/commands/verify.ts
      - src/redteam/smoke/**
      - src/records/taxonomy.ts
      - src/report/ci/**
      - src/report/terminal-smoke.ts
      - src/report/text.ts
      - src/run/**
  pull_request:
    paths: *paths
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  smoke:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm ci --ignore-scripts
      # A type check would need the addon's declarations, which only a Rust build writes.
      - run: npx tsc --noCheck
      - run: node bin/voicelane.js redteam smoke --out voicelane-runs/smoke --markdown "$GITHUB_STEP_SUMMARY"
      - run: node bin/voicelane.js verify voicelane-runs/smoke
