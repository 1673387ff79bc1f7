"""`compare` on one and on two Dask workers of one thread each. The scheduler and the client share their cores."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from common import print_header, print_row, split_table, table, timed, training_rows
from distributed import Client
from sklearn.ensemble import RandomForestClassifier

import antlion
from antlion.tables.simulated import simulated_flows


def main():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        file = Path(folder) / "scheduler.json"

        def start(*command):
            local = (
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                file,
            )
            child = subprocess.Popen(
                [sys.executable, "-m", "dask", *command, *local], cwd=folder, stderr=subprocess.DEVNULL
            )
            stack.callback(stack.enter_context(child).kill)

        def compare(data, **settings):
            antlion.compare(data, "ssa,gwo", tempfile.mkdtemp(dir=folder), **settings)

        def search():
            antlion.SwarmSelector("ssa-alo", RandomForestClassifier(50), iterations=5, random_state=0).fit(X, y)

        X, y, _ = training_rows(split_table("CIC-IDS2017", 0))
        jobs = {
            "`compare`: 30 runs with KNN": lambda: compare(table("CIC-IDS2017"), seeds=6),
            "one search with a random forest": search,
        }
        start("scheduler", "--port", "0")
        seconds = []
        for workers in (1, 2):
            start("worker", "--nthreads", "1", "--no-nanny")
            with Client(scheduler_file=file) as client:
                client.wait_for_workers(workers)
                address = client.scheduler.address
            with antlion.on_cluster(address):
                compare(simulated_flows(), seeds=2, evaluations=20)  # The workers load their libraries.
                seconds.append([timed(job)[0] for job in jobs.values()])
        print_header("job, on CIC-IDS2017", "one worker, s", "two, s", "times faster")
        for title, one, two in zip(jobs, *seconds, strict=True):
            print_row(title, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}")


if __name__ == "__main__":
    main()
