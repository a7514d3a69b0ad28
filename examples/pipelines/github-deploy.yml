# Comments the plan on each pull request. On main, plans again and applies exactly that plan once the
# "production" environment's reviewers approve it. Copy this file to .github/workflows/ and set:
#
#   variables  DYNCTL_REPOSITORY, DYNCTL_REF  your copy of dynctl's source (owner/name), and a commit
#   secret     KUBECONFIG_READ                an account with the Roles of `dynctl rbac deploy --read`
#   secrets of the environment "production":
#              KUBECONFIG_WRITE               an account with the Roles of `dynctl rbac deploy --write`
#              HF_TOKEN                       and whatever else your secret blocks read
name: Deploy

on:
  pull_request:
    paths: ["deploy/**"]
  push:
    branches: [main]
    paths: ["deploy/**"]

permissions:
  contents: read

concurrency: deploy-${{ github.ref }}

jobs:
  plan:
    # Pull requests from forks get no secrets, so they cannot reach the cluster.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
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
      - id: plan
        uses: ./.dynctl
        with:
          command: plan
          directory: deploy
          plan-file: plan.json
          kubeconfig: ${{ secrets.KUBECONFIG_READ }}
      - name: Comment the plan
        if: github.event_name == 'pull_request'
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$REPORT"
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ steps.plan.outputs.report }}
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: plan.json

  # Runs on an empty plan too: the plan job has no secret values, so it cannot see a rotated one.
  apply:
    needs: plan
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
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
      - uses: actions/download-artifact@v5
        with:
          name: plan
      - uses: ./.dynctl
        with:
          command: apply
          plan-file: plan.json
          kubeconfig: ${{ secrets.KUBECONFIG_WRITE }}
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
