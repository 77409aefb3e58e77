# Submits jobs and waits for them. Sourced by the workloads.
# shellcheck shell=bash

log_flags=(-o /dev/null)

submit() {
  local user=$1
  shift
  runuser -u "$user" -- env PATH="$PATH" sbatch --parsable "${log_flags[@]}" "$@"
}
wait_state() {
  for _ in {1..400}; do [[ $(squeue -ah -t all -j "$1" -o %T) == *"$2"* ]] && return; sleep 0.5; done
  echo "workload: job $1 never became $2" >&2
  return 1
}
# Leaves the id in $last.
start() { last=$(submit "$@") && wait_state "$last" RUNNING; }
