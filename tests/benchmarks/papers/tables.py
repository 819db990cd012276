"""The results as Markdown, and the targets that they are held to."""

import numpy as np

PAPER = {"turntable-splits": "1.21°", "two-poles": 0.0376, "four-poles": 0.0392, "walls": 0.0067, "sector": 0.0155}
OWN = ("printed", "tuned", "default")
# Scene, method, figure, and its largest value.
TARGETS = [
    ("turntable-splits", "printed", "rmse", 1.21),
    ("two-poles", "printed", "mean", 0.0376),
    ("four-poles", "printed", "mean", 0.0392),
    ("walls", "printed", "mean_square", 0.0067),
    ("sector", "printed", "mean", 0.0155),
    ("turntable-splits", "tuned", "rmse", 1.21),
    ("two-poles", "tuned", "mean", 0.02),
    ("four-poles", "tuned", "mean", 0.025),
    ("two-poles", "default", "mean", 0.025),
    ("two-poles", "default", "unknown", 0.05),
    ("walls", "tuned", "mean_square", 0.002),
    ("sector", "default", "mean", 0.004),
    ("arm-sweep", "tuned", "rmse", 1.5),
    ("arm-sweep", "default", "rmse", 1.5),
]
ROWS = [
    ("turntable-splits", "rmse"),
    ("turntable", "rmse"),
    ("two-microphones", "rmse"),
    ("arm-sweep", "rmse"),
    *((scene, key) for scene in ("two-poles", "four-poles", "walls", "sector") for key in ("mean", "mean_square")),
]
TITLES = {"rmse": "RMSE", "mean": "mean distance", "mean_square": "mean squared distance"}
SWEEP_SPEED_UP = 20
SHARE_OF_BEST_PEER = 0.5


def figures(errors, **more):
    """Of the answered queries; NaN stands for unknown."""
    answered = errors[~np.isnan(errors)]
    mean, square = (float(np.mean(answered**power)) if len(answered) else np.nan for power in (1, 2))
    return {
        "mean": mean,
        "mean_square": square,
        "rmse": square**0.5,
        "unknown": 1 - len(answered) / len(errors),
        **more,
    }


def _cell(result, key):
    if result is None or key not in result:
        return "–"
    return f"{result[key]:.3g}" + (
        f" ({result['unknown']:.1%} unknown)" if result.get("unknown") and key != "seconds" else ""
    )


def _table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def _peers(scene):
    return {name: result for name, result in scene.items() if name not in (*OWN, "sweep")}


def report(results):
    own = [
        [name, TITLES[key], PAPER.get(name, "–"), *(_cell(results[name].get(method), key) for method in OWN)]
        for name, key in ROWS
        if name in results
    ]
    every = [
        [name, method, _cell(result, "rmse"), _cell(result, "seconds"), result.get("choice", "")]
        for name, scene in results.items()
        for method, result in scene.items()
        if method != "sweep"
    ]
    sweeps = [
        [name, method, f"{seconds:.3g}", f"{seconds / scene['sweep']['Solomic']:.1f}"]
        for name, scene in results.items()
        for method, seconds in scene.get("sweep", {}).items()
    ]
    return "\n\n".join(
        [
            _table(["Scene", "Figure", "Paper", "Its preset", "Diffusion map, tuned", "Default answer"], own),
            _table(["Scene", "Method", "RMSE", "Training (s)", "Chosen"], every),
            _table(["Scene", "Sweep over ε by", "Seconds", "Times Solomic's"], sweeps),
        ]
    )


def missed(results):
    """A sentence for each target that a result misses."""
    for name, method, key, most in TARGETS:
        if method in results.get(name, {}) and not results[name][method][key] <= most:
            yield f"{name}, {method}: {key} is {results[name][method][key]:.3g}, wanted at most {most}"
    for name, scene in results.items():
        if "default" in scene and (peers := _peers(scene)):
            best = min(peers, key=lambda peer: peers[peer]["rmse"])
            if not (share := scene["default"]["rmse"] / peers[best]["rmse"]) <= SHARE_OF_BEST_PEER:
                yield f"{name}: the default error is {share:.2f} of the best peer's ({best})"
        if "sweep" in scene and (ratio := scene["sweep"]["datafold"] / scene["sweep"]["Solomic"]) < SWEEP_SPEED_UP:
            yield f"{name}: the sweep over ε is only {ratio:.1f} times as fast as datafold's"
