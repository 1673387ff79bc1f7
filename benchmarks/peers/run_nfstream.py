"""Runs in the peers' environment: NFStream meters captures, with its statistics and no dissection."""

import json
import sys
import time

from nfstream import NFStreamer


def main(settings):
    start = time.perf_counter()
    flows = NFStreamer(settings["captures"], statistical_analysis=True, n_dissections=0, n_meters=1)
    count = sum(1 for _ in flows)
    print(json.dumps({"seconds": time.perf_counter() - start, "flows": count}))


if __name__ == "__main__":
    main(json.loads(sys.argv[2]))
