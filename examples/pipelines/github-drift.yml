# Fails, with the report in the job's summary, when the cluster was changed outside dynctl.
# It uses the variables and the secret KUBECONFIG_READ of github-deploy.yml.
name: Drift

on:
  schedule:
    - cron: "23 * * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.DYNCTL_REPOSITORY }}
          ref: ${{ vars.DYNCTL_REF }}
          path: .dynctl
          persist-credentials: false
      - id: drift
        uses: ./.dynctl
        with:
          command: drift
          directory: deploy
          kubeconfig: ${{ secrets.KUBECONFIG_READ }}
      - if: steps.drift.outputs.changes == 'true'
        run: |
          echo "::error::The cluster has drifted; see this job's summary."
          exit 1
