"""Runs in the peers' environment: trains the given candidates with PyTorch's nn.LSTM, one to a core. Prints JSON."""

import json
import math
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import nn


class Network(nn.Module):
    def __init__(self, steps, hidden, classes, dropout):
        super().__init__()
        self.encoder, self.decoder = (nn.LSTM(size, hidden, batch_first=True) for size in (2 * steps, hidden))
        self.output = nn.Linear(hidden, 1)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, classes))

    def forward(self, inputs):
        latent = self.encoder(inputs)[0][:, -1]
        decoded = self.decoder(latent[:, None].expand(-1, inputs.shape[1], -1))[0]
        return self.head(latent), self.output(decoded)[..., 0]


def train(path, candidate, epochs=50, patience=15):
    """The same network, schedule and early stopping. Returns how many epochs it took."""
    torch.set_num_threads(1)  # Two threads on one candidate were slower than a candidate on each.
    rows = np.load(path)
    X, y = torch.tensor(rows["X"]).clip(-8, 8), torch.tensor(rows["y"]).long()
    steps = torch.eye(X.shape[1]).expand(len(X), -1, -1)
    inputs, order = torch.cat([steps * X[..., None], steps], dim=2), torch.randperm(len(X))
    held, fitted = order[: len(X) * 15 // 100], order[len(X) * 15 // 100 :]
    network, size = (
        Network(X.shape[1], candidate["hidden"], int(y.max()) + 1, candidate["dropout"]),
        candidate["batch_size"],
    )
    adam, costs = torch.optim.Adam(network.parameters(), fused=True), torch.bincount(y).float() ** -0.5
    best, stalled, epoch = math.inf, 0, 0
    while epoch < epochs and stalled < patience:
        adam.param_groups[0]["lr"] = candidate["learning_rate"] * (1 + math.cos(math.pi * epoch / epochs)) / 2
        network.train()
        for batch in fitted[torch.randperm(len(fitted))].repeat(40)[: max(len(fitted), 40 * size)].split(size):
            scores, rebuilt = network(inputs[batch])
            loss = nn.functional.cross_entropy(scores, y[batch], costs) + 0.2 * nn.functional.mse_loss(
                rebuilt, X[batch]
            )
            adam.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            adam.step()
        with torch.no_grad():
            shares = network.eval()(inputs[held])[0].softmax(dim=1)
            error = float((shares - torch.eye(len(costs))[y[held]]).square().sum(dim=1).mean())
        best, stalled = min(best, error), 0 if error < best else stalled + 1
        epoch += 1
    return epoch


if __name__ == "__main__":
    start = time.perf_counter()
    candidates = sorted(json.loads(sys.argv[2])["candidates"], key=lambda candidate: candidate["batch_size"])
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")) as pool:
        epochs = sum(pool.map(partial(train, sys.argv[1]), candidates))
    print(json.dumps({"seconds": time.perf_counter() - start, "epochs": epochs}))
