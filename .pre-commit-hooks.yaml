# A change to one file can break another, so the hooks check whole installs: the repository, or the paths in args.
# They always run, since pre-commit matches no pattern against a file that a commit deletes.
- id: berth
  name: berth check
  description: Find what will fail in a Kubernetes install. Builds Berth, which takes some minutes once.
  language: golang
  entry: berth check
  always_run: true
  pass_filenames: false
- id: berth-system
  name: berth check
  description: The same, with the berth that is installed.
  language: system
  entry: berth check
  always_run: true
  pass_filenames: false
