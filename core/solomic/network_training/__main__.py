"""Train the network: python -m solomic.network_training SPEECH_FOLDER --seed 0."""

import argparse
from pathlib import Path

import numpy as np
import torch

from solomic.errors import SolomicError
from solomic.network_training.corpus import Corpus, speech_files
from solomic.network_training.fitting import TorchLayers, train


def main() -> None:
    """Train on one core, and save the weights every hundred steps."""
    parser = argparse.ArgumentParser(prog="python -m solomic.network_training", description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder of dry speech, with one talker in each file")
    parser.add_argument("--seed", type=int, default=0, help="of the rooms, the scenes and the first weights")
    parser.add_argument("--steps", type=int, default=7_000, help="each of four scenes, in about half a second")
    parser.add_argument("--rooms", type=int, default=700, help="how many rooms to simulate")
    parser.add_argument("--start-from", type=Path, help="weights to go on from, instead of random ones")
    parser.add_argument("--out", type=Path, default=Path("weights.npz"), help="where to save the weights")
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    try:
        corpus = Corpus.make(speech_files(options.speech), options.rooms, rng)
    except SolomicError as error:
        parser.error(str(error))
    layers = TorchLayers(options.start_from and dict(np.load(options.start_from)))
    for _ in train(layers, corpus, options.steps, rng, lambda line: print(line, flush=True)):
        np.savez(
            options.out,
            allow_pickle=False,
            **{name: weight.astype(np.float16) for name, weight in layers.arrays().items()},
        )


if __name__ == "__main__":
    main()
