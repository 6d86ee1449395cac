# Copy this to .github/workflows/ in your repository, and change the step "Send the clips down the lines".
# Set two repository variables: VOICELANE_REPOSITORY (owner/name of a copy of Voicelane) and VOICELANE_COMMIT.
name: Voicelane

on:
  pull_request:
  push:
    # A pull request can read the caches of its base branch, so the addon is built once for all of them.
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  VOICELANE_CACHE_DIR: ${{ github.workspace }}/.voicelane-cache

jobs:
  phone-survival:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check out Voicelane
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.VOICELANE_REPOSITORY }}
          ref: ${{ vars.VOICELANE_COMMIT }}
          path: .voicelane
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
          cache-dependency-path: .voicelane/package-lock.json

      # Each cache is restored and saved apart, as actions/cache alone saves nothing when the gate fails.
      - name: Restore the addon
        id: addon
        uses: actions/cache/restore@v4
        with:
          # The stamp tells the set-up script which sources the addon was built from.
          path: |
            .voicelane/native/voicelane.node
            .voicelane/node_modules/.voicelane/addon
          key: voicelane-addon-ubuntu-24.04-${{ runner.arch }}-${{ hashFiles('.voicelane/native/Cargo.*', '.voicelane/native/build.rs', '.voicelane/native/src/**', '.voicelane/scripts/native-env.js') }}
      - name: Install Rust
        if: steps.addon.outputs.cache-hit != 'true'
        run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Build Voicelane
        run: node .voicelane/scripts/setup.js
      - name: Save the addon
        if: steps.addon.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: |
            .voicelane/native/voicelane.node
            .voicelane/node_modules/.voicelane/addon
          key: ${{ steps.addon.outputs.cache-primary-key }}

      - name: Restore the models
        id: models
        uses: actions/cache/restore@v4
        with:
          path: .voicelane-cache/models
          # This file is in the key because it says which models are used.
          key: voicelane-models-${{ hashFiles('.voicelane/src/speech/models/*.ts', '.voicelane/src/speech/voices.ts', '.github/workflows/voicelane.yml') }}
          restore-keys: voicelane-models-
      - name: Restore the server
        id: server
        uses: actions/cache/restore@v4
        with:
          path: .voicelane-cache/livekit-server
          key: voicelane-server-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('.voicelane/src/livekit/server/binary.ts') }}

      - name: Send the clips down the lines
        run: >-
          node .voicelane/bin/voicelane.js replay clips
          --channel pstn --channel mobile-nb --transport livekit
          --out run --no-evidence --junit run/junit.xml --csv run/trials.csv --markdown "$GITHUB_STEP_SUMMARY"

      # A finished run has fetched all that it needs, whether or not its gate passed.
      - name: Save the models
        if: ${{ !cancelled() && hashFiles('run/report.json') != '' && steps.models.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: .voicelane-cache/models
          key: ${{ steps.models.outputs.cache-primary-key }}
      - name: Save the server
        if: ${{ !cancelled() && hashFiles('run/report.json') != '' && steps.server.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: .voicelane-cache/livekit-server
          key: ${{ steps.server.outputs.cache-primary-key }}
      - name: Keep what is safe to share
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: voicelane
          # Not run/evidence, which holds the audio and the words.
          path: |
            run/report.html
            run/report.json
            run/traces.jsonl
            run/junit.xml
            run/trials.csv
