name: Berth
description: Find what will fail in a Kubernetes install, and annotate the pull request.

inputs:
  paths:
    description: Files, charts, kustomizations or folders, one on a line.
    default: .
  base:
    description: A git revision. Only what is new since then is reported.
    default: ""
  fail-on:
    description: The lowest severity that fails the step.
    default: error
  args:
    description: More flags of berth check, with spaces between them.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "digest=$(find go.* api channels cmd config internal -type f -exec git hash-object -- {} + | sort | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/berth
        key: berth-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: CGO_ENABLED=0 go build -buildvcs=false -o "$RUNNER_TEMP/berth/" ./cmd/berth
    # Saved at once: actions/cache saves only after a job that succeeds, and the check may fail this one.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/berth
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      # Inputs go through the environment, so that none is read as a command.
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
      run: |
        set -f
        args=($ARGS)
        IFS=$'\n'
        "$RUNNER_TEMP/berth/berth" check -o github --base="$BASE" --fail-on="$FAIL_ON" "${args[@]}" -- $PATHS
