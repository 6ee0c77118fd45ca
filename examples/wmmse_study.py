# %% [markdown]
# # How far is WMMSE from the optimum?
#
# Links on one carrier with Rayleigh fading, so that every power gain is Exp(1). tonewise certifies the best sum rate of
# each draw, and WMMSE is held against that.
#
# Run it as a script, or cell by cell as a notebook. With matplotlib it also draws `wmmse_study.png`.

# %%
import importlib
import importlib.util

import numpy as np
import tonewise

DRAWS = 200
MISSED_SHARE = 0.001

random = np.random.default_rng(1)
losses = {}
print("links  certified  optimum  WMMSE  misses  worst loss")
for links in (4, 8, 12):
    gains = random.exponential(size=(DRAWS, links, links))
    best, wmmse = (
        tonewise.solve_draws(gains, noise=0.01, budget=1, bit_loading="continuous", max_bits=np.inf, algorithm=name)
        for name in ("osb", "wmmse")
    )
    assert np.all(wmmse.objective <= best.bound)
    losses[links] = loss = 1 - wmmse.objective / best.objective
    print(
        f"{links:5}  {best.status.count('certified'):9}  {best.objective.mean():7.2f}  {wmmse.objective.mean():5.2f}"
        f"  {np.mean(loss > MISSED_SHARE):6.0%}  {loss.max():10.0%}"
    )

# %% [markdown]
# WMMSE's worst draw shows why: it settles on the wrong links.

# %%
worst = int(np.argmax(loss))
print("optimum:", best.power[worst].round(2))
print("WMMSE:  ", wmmse.power[worst].round(2))

# %%
if importlib.util.find_spec("matplotlib"):
    plot = importlib.import_module("matplotlib.pyplot")
    for links, loss in losses.items():
        plot.step(100 * np.sort(loss), np.arange(1, DRAWS + 1) / DRAWS, where="post", label=f"{links} links")
    plot.xlabel("WMMSE's loss against the optimum (%)")
    plot.ylabel("share of the draws")
    plot.legend()
    plot.savefig("wmmse_study.png")
