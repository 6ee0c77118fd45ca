# %% [markdown]
# # The near-far rate region
#
# The binder of Cendrillon, Yu, Moonen, Verlinden and Bostoen (2006): a 5 km ADSL line from the exchange, and a 3 km
# line from a cabinet 4 km out. The cabinet's crosstalk drowns the long line unless their spectra are balanced.
#
# Run it as a script, or cell by cell as a notebook. With matplotlib it also draws `near_far_region.png`.

# %%
import importlib
import importlib.util

import numpy as np
import tonewise

binder = {
    "profile": "adsl-down",
    "mask_dbm_hz": "none",
    "lines": [{"name": "exchange", "to_m": 5000}, {"name": "cabinet", "from_m": 4000, "to_m": 7000}],
}
region = tonewise.region(binder, points=15)
print(region)

# %% [markdown]
# What is left for the cabinet's line, if the long one is to have 3 Mbit/s?

# %%
wanted_mbps = 3
for algorithm, points in region.points.items():
    enough = points[points[:, 0] >= wanted_mbps]
    print(f"{algorithm}: at least {np.max(enough[:, 1], initial=0):.2f} Mbit/s")

best = tonewise.solve(binder, settings={"lines[0].min_rate_mbps": wanted_mbps, "lines[0].weight": 0})
print(f"The optimum is {best['lines'][1]['rate_mbps']:.2f} Mbit/s. It is {best.status}.")
print(tonewise.verify(best))

# %%
if importlib.util.find_spec("matplotlib"):
    plot = importlib.import_module("matplotlib.pyplot")
    for algorithm, points in region.points.items():
        plot.plot(*points.T, marker=".", label=algorithm)
    plot.plot(*region.outer_bound.T, "k--", label="proved bound")
    plot.xlabel("exchange line (Mbit/s)")
    plot.ylabel("cabinet line (Mbit/s)")
    plot.legend()
    plot.savefig("near_far_region.png")
