"""Write simulated packets to a pcap file, alone or laid over a capture."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from antlion.errors import InputError
from antlion.files import written_whole
from antlion.packets.craft import PCAP_HEADER, pcap_records, record_headers
from antlion.packets.frames import FrameSource
from antlion.packets.links import ETHERNET

_PIECE = 1 << 16


def write_capture(path: Path, simulated: np.ndarray, under: Iterable[Path] = ()) -> None:
    """`simulated` must be in order of time. The frames `under` it keep their bytes and their order."""
    times, written = np.ascontiguousarray(simulated["time"]), 0
    with written_whole(path) as stream:

        def catch_up(end: int) -> None:
            nonlocal written
            stream.writelines(pcap_records(simulated[at : min(at + _PIECE, end)]) for at in range(written, end, _PIECE))
            written = max(written, end)

        stream.write(PCAP_HEADER)
        for source in map(FrameSource, under):
            for data, frames in source:
                if (frames["link"] != ETHERNET).any():
                    raise InputError(f"{source.name} is not all Ethernet, so attacks cannot be laid over it.")
                headers = record_headers(frames["time"], frames["captured"], frames["length"])
                spans = (
                    frames["start"].tolist(),
                    frames["captured"].tolist(),
                    times.searchsorted(frames["time"]).tolist(),
                )
                for header, start, size, due in zip(headers, *spans, strict=True):
                    catch_up(due)
                    stream.write(header.tobytes() + data[start : start + size].tobytes())
        catch_up(len(simulated))
