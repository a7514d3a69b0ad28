name: dynctl
description: Builds dynctl from this source, puts it on PATH, and validates, plans, applies or checks for drift.

inputs:
  command:
    description: validate, plan, apply or drift. If empty, dynctl is only put on PATH.
    default: ""
  directory:
    description: The configuration. Applying a plan file uses the directory that the plan recorded.
    default: .
  plan-file:
    description: Where plan saves its plan, and the plan that apply applies. Without one, apply approves its own plan.
    default: ""
  args:
    description: More arguments, one to a line, such as --var=env=prod. No shell interprets them.
    default: ""
  kubeconfig:
    description: The content of a kubeconfig, kept only while dynctl runs. If empty, the job's own access is used.
    default: ""

outputs:
  changes:
    description: '"true" if plan found changes or drift found drift, otherwise "false".'
    value: ${{ steps.run.outputs.changes }}
  report:
    description: The path of the Markdown report of plan or drift, which is also in the job's summary.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - id: build
      name: Build dynctl
      shell: bash
      run: |
        CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$RUNNER_TEMP/dynctl-bin/" .
        echo "$RUNNER_TEMP/dynctl-bin" >> "$GITHUB_PATH"

    - id: run
      name: Run dynctl
      if: inputs.command != ''
      shell: bash
      # Inputs reach the script as variables, so that none can become shell code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_PLAN_FILE: ${{ inputs.plan-file }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
      run: |
        if [ -n "$INPUT_KUBECONFIG" ]; then
          KUBECONFIG=$(mktemp "$RUNNER_TEMP/kubeconfig.XXXXXX")
          export KUBECONFIG
          trap 'rm -f "$KUBECONFIG"' EXIT
          printf '%s\n' "$INPUT_KUBECONFIG" > "$KUBECONFIG"
        fi

        args=("$INPUT_COMMAND")
        while IFS= read -r line; do
          if [ -n "$line" ]; then args+=("$line"); fi
        done <<< "$INPUT_ARGS"

        target=$INPUT_DIRECTORY
        case "$INPUT_COMMAND" in
          validate | drift) ;;
          plan)
            args+=(--detailed-exitcode)
            if [ -n "$INPUT_PLAN_FILE" ]; then args+=("--out=$INPUT_PLAN_FILE"); fi
            ;;
          apply)
            if [ -n "$INPUT_PLAN_FILE" ]; then target=$INPUT_PLAN_FILE; else args+=(--auto-approve); fi
            ;;
          *)
            echo "::error::command must be validate, plan, apply or drift"
            exit 1
            ;;
        esac
        case "$target" in -*) target=./$target ;; esac

        if [ "$INPUT_COMMAND" = validate ] || [ "$INPUT_COMMAND" = apply ]; then
          dynctl "${args[@]}" "$target"
          exit
        fi

        report=$(mktemp "$RUNNER_TEMP/dynctl-report.XXXXXX")
        code=0
        dynctl "${args[@]}" --format=markdown "$target" > "$report" || code=$?
        cat "$report" >> "$GITHUB_STEP_SUMMARY"
        echo "report=$report" >> "$GITHUB_OUTPUT"
        case "$code" in
          0) echo "changes=false" >> "$GITHUB_OUTPUT" ;;
          2) echo "changes=true" >> "$GITHUB_OUTPUT" ;;
          *) exit "$code" ;;
        esac
