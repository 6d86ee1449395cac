# The README's test command, from a fresh checkout.
name: Test

on:
  pull_request:
  # A pull request can restore only the caches of its own branch and of main.
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    # The image has cmake, a C++ compiler and Chrome.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: rustup toolchain install 1.91 --profile minimal && rustup default 1.91
      - run: sudo apt-get update -q && sudo apt-get install -qy --no-install-recommends espeak-ng ffmpeg libasound2t64 redis-server
      - name: Keep the compiled crates
        uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            native/target
          key: crates-${{ hashFiles('native/Cargo.lock', 'native/src/runtime/**', 'scripts/native-env.js') }}
      - name: Keep the models and the server
        uses: actions/cache@v4
        with:
          path: ~/.cache/voicelane
          key: models-${{ hashFiles('src/speech/models/**', 'src/speech/voices.ts', 'src/livekit/server/binary.ts') }}
      - run: npm test
