name: kind

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  acceptance:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install sigs.k8s.io/kind@v0.30.0
      - name: Run the acceptance suite on a new kind cluster
        run: go test -count=1 -timeout 35m ./acceptance
        env:
          DYNCTL_TEST_KIND: "1"
