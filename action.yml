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
  comment:
    description: >-
      "true" posts the findings and the diff of the rendered objects on the pull request, and keeps that comment current.
      It needs base, and the permission "pull-requests: write".
    default: "false"
  token:
    description: The token with which the comment is written.
    default: ${{ github.token }}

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
    # Before the check, which may fail the job.
    - id: comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
        TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        set -f
        args=($ARGS)
        IFS=$'\n'
        page=$RUNNER_TEMP/berth-comment.md
        status=0
        "$RUNNER_TEMP/berth/berth" diff -o markdown --base="$BASE" "${args[@]}" -- $PATHS >"$page" || status=$?
        if [ ! -s "$page" ]; then
          exit 2
        fi
        cat "$page" >>"$GITHUB_STEP_SUMMARY"

        # The token goes through a pipe, so that no list of processes shows it.
        api() {
          curl -fsS -X "$1" -H @<(echo "Authorization: Bearer $TOKEN") -H 'Accept: application/vnd.github+json' "${@:3}" "$GITHUB_API_URL/$2"
        }
        give_up() {
          echo "::warning::Berth cannot comment, so its report is only in the job's summary. The token needs pull-requests: write, which that of a fork lacks."
          exit 0
        }
        # Each set of paths and flags has a comment of its own. Anyone can write the mark, so the author counts too.
        mark="<!-- berth $(printf '%s\n' "$PATHS" "$ARGS" | git hash-object --stdin) -->"
        login=$(api GET user 2>/dev/null | jq -r .login) || login=
        issues=repos/$GITHUB_REPOSITORY/issues
        id=
        for ((n = 1; ; n++)); do
          comments=$(api GET "$issues/$NUMBER/comments?per_page=100&page=$n") || give_up
          id=$(jq -r --arg mark "$mark" --arg login "$login" 'first(.[] | select(.body | startswith($mark))
            | select(if $login == "" then .user.type == "Bot" else .user.login == $login end)).id' <<<"$comments")
          if [ -n "$id" ] || [ "$(jq length <<<"$comments")" -lt 100 ]; then
            break
          fi
        done

        jq -Rs --arg mark "$mark" '{body: ($mark + "\n" + .)}' "$page" >"$page.json"
        body=(-o /dev/null -H 'Content-Type: application/json' --data-binary "@$page.json")
        if [ -n "$id" ]; then
          api PATCH "$issues/comments/$id" "${body[@]}" || give_up
        elif [ "$status" != 0 ] || ! grep -q '^## Berth: No findings' "$page" || grep -q 'the change touches' "$page"; then
          api POST "$issues/$NUMBER/comments" "${body[@]}" || give_up
        fi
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
