# shellcheck shell=bash
# How a test ends.

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

skip() {
  echo "$*" >&2
  exit 77
}

# expect STATUS REGEX COMMAND...: the command ends with that status, and a line of its output matches.
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if ((status != $1)) || ! grep -qE -- "$2" <<<"$output"; then
    fail "${*:3}" "wanted status $1 and '$2', but got status $status and:" "$output"
  fi
}
