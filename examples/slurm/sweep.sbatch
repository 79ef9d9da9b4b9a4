#!/bin/sh
#SBATCH --job-name=portent-sweep
#SBATCH --array=1-16
#SBATCH --output=portent-sweep-%A-%a.log

# One shard of a sweep for each task of a job array. It needs no GPU.
#
#   sbatch --array=1-64 --cpus-per-task=8 sweep.sbatch SHARD_FOLDER INPUT... [OPTIONS OF portent sweep]
#   portent merge SHARD_FOLDER
#
# Submit it again, with the same range, after a failure: finished shards are skipped. To submit only some tasks, set
# SHARDS to the whole count, as in `SHARDS=64 sbatch --array=7,12 ...`. PORTENT names the program if PATH lacks it.
set -eu

if [ "$#" -lt 2 ]; then
  echo "usage: sbatch sweep.sbatch SHARD_FOLDER INPUT... [OPTIONS]" >&2
  exit 2
fi
folder=$1
shift

exec "${PORTENT:-portent}" sweep "$@" --shard "slurm${SHARDS:+/$SHARDS}" --threads "${SLURM_CPUS_PER_TASK:-1}" -o "$folder/"
