image: ""
edition: 0
migrates: false
extra: false
# The part that fails: object, pod or hook.
fault: ""
