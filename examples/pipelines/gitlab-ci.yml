# Plans each merge request. On the default branch, plans again and applies exactly that plan when
# someone starts the apply job. A schedule checks for drift. Copy this file to .gitlab-ci.yml and set:
#
#   DYNCTL_IMAGE      an image that you built from dynctl's Dockerfile and pushed to your registry
#   KUBECONFIG_READ   type File: an account with the Roles of `dynctl rbac deploy --read`
#   protected, and scoped to the environment "production":
#   KUBECONFIG_WRITE  type File: an account with the Roles of `dynctl rbac deploy --write`
#   HF_TOKEN          and whatever else your secret blocks read
stages: [plan, apply]

default:
  image:
    name: $DYNCTL_IMAGE
    entrypoint: [""]

plan:
  stage: plan
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - dynctl plan deploy --kubeconfig "$KUBECONFIG_READ" --out plan.json
    - dynctl show plan.json --format markdown > plan.md
  artifacts:
    expose_as: dynctl plan
    paths: [plan.md, plan.json]

apply:
  stage: apply
  needs: [plan]
  environment: production
  resource_group: production
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
  script:
    - dynctl apply plan.json --kubeconfig "$KUBECONFIG_WRITE"

drift:
  stage: plan
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - dynctl drift deploy --kubeconfig "$KUBECONFIG_READ"
