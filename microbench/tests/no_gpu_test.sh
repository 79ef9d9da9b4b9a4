#!/bin/sh
# Without a GPU the program ($1) says so, exits 1 and writes nothing. Any GPU that this machine has is hidden.
set -eux
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
for command in measure workloads; do
  status=0
  message=$(CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 "$1" "$command" 2>&1) || status=$?
  [ "$status" -eq 1 ]
  echo "$message" | grep "GPU or driver was found"
done
[ -z "$(ls)" ]
