"""Plots a profile's predicted energy against its time, as the clock falls: clock_sweep.py PROFILE PICTURE"""

import sys

import matplotlib.pyplot as plt

import portent

if len(sys.argv) != 3:
    sys.exit(__doc__)

sweep = portent.sweep(sys.argv[1], ["a100-sxm4-80gb", "h100-sxm", "mi300x"], vary={"core_mhz": "40%:100%:2%"},
                      rank_by="energy", top=3)
print(sweep)

grid = sweep.arrays()  # Each by program, GPU and clock.
for gpu, time_s, energy_j in zip(grid["gpu"][0], grid["time_s"][0], grid["energy_j"][0]):
    plt.plot(1e3 * time_s, energy_j, marker=".", label=gpu[0])
plt.xlabel("predicted time (ms)")
plt.ylabel("predicted energy (J)")
plt.legend()
plt.savefig(sys.argv[2])
