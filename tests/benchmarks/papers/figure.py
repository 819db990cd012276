"""Draws the 2011 paper's figure 4 from the results on standard input. Runs where matplotlib is: with the peers."""

import json
import sys

from matplotlib.figure import Figure

PAPER_RMSE = 1.21


def main():
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for name, curves in json.load(sys.stdin).items():
        left.loglog(curves["epsilons"], curves["by_epsilon"], "o-", markersize=4, label=name)
        right.semilogy([100 * share for share in curves["shares"]], curves["by_share"], "o-", markersize=4)
    for axes in (left, right):
        axes.axhline(PAPER_RMSE, color="grey", linestyle="--", label="the paper's best, in its real room")
        axes.grid(alpha=0.3)
        axes.yaxis.set_major_formatter("{x:g}")
    left.xaxis.set_major_formatter("{x:g}")
    left.set(xlabel="ε", ylabel="RMSE (°)")
    right.set(xlabel="test set's share of the takes (%)")
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
