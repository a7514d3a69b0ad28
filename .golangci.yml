version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - godox
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    # Unchecked results of Close, Flush, os.Remove and printing.
    presets: [std-error-handling]

  settings:
    errorlint:
      # %v is how a cause is kept out of the chain on purpose.
      errorf: false
    nolintlint:
      require-explanation: true
      require-specific: true

    # Data flows one way: files, blocks, objects, plan, cluster. A name ending in $ is that package alone.
    depguard:
      rules:
        main:
          list-mode: lax
          files: ["${config-path}/*.go", "!$test"]
          allow: [dynctl/internal/cli$]
          deny:
            - {pkg: dynctl/, desc: main only calls the CLI}
        schema:
          list-mode: lax
          files: ["${config-path}/schema/**", "!$test"]
          allow: [dynctl/schema]
          deny:
            - {pkg: dynctl/, desc: the language imports nothing of ours}
            - {pkg: k8s.io/, desc: the language knows no Kubernetes kind}
        providers:
          list-mode: lax
          files: ["${config-path}/providers/**", "!$test"]
          allow: [dynctl/providers, dynctl/schema]
          deny:
            - {pkg: dynctl/, desc: providers import only the language and each other}
            - {pkg: k8s.io/client-go, desc: only the engine talks to a cluster}
            - {pkg: net/http, desc: providers do no I/O}
        plan:
          list-mode: lax
          files: ["${config-path}/plan/**", "!$test"]
          allow: [dynctl/plan, dynctl/providers$]
          deny:
            - {pkg: dynctl/, desc: plan imports only the providers' contract}
            - {pkg: k8s.io/client-go, desc: only the engine talks to a cluster}
            - {pkg: net/http, desc: plan is pure}
        engine:
          list-mode: lax
          files: ["${config-path}/engine/**", "!$test"]
          allow: [dynctl/engine, dynctl/plan, dynctl/providers$]
          deny:
            - {pkg: dynctl/, desc: the engine imports only plan and the providers' contract}
        acceptance:
          list-mode: lax
          files: ["${config-path}/acceptance/**"]
          allow: [dynctl/acceptance/internal, dynctl/internal/sandbox$]
          deny:
            - {pkg: dynctl/, desc: acceptance tests drive the built binary}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
