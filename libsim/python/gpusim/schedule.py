"""A whole replay, and what became of each job."""
from __future__ import annotations

from functools import cached_property
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusim._headers import NO_TIME
from gpusim._library import FilePath, ffi, items_of, lib, owned, take_warnings, text_of
from gpusim.inputs import Cluster, Policy, Trace, begin


def _column_of(runs: Any, member: Any) -> NDArray[Any]:
    """One member of an array of GpusimRun, in place. A pointer is its address."""
    kind = "u" if member.type.kind == "pointer" else "f" if member.type.cname == "double" else "i"
    layout = np.dtype({"names": ["member"], "formats": [f"{kind}{ffi.sizeof(member.type)}"],
                       "offsets": [member.offset], "itemsize": ffi.sizeof("GpusimRun")})
    return np.frombuffer(ffi.buffer(runs), layout)["member"]


def _copy_of(column: NDArray[Any]) -> NDArray[Any]:
    """In the copy, an address becomes the text there."""
    if column.dtype.kind != "u":
        return column.copy()
    distinct, places = np.unique(column, return_inverse=True)
    texts = [text_of(ffi.cast("char *", address)) for address in distinct.tolist()]
    return np.asarray(np.array(texts, dtype=object)[places])


class Schedule:
    """The result of a replay. `warnings` says what makes it doubtful, and `notes` what it assumed."""

    def __init__(self, pointer: Any) -> None:
        self.pointer = pointer
        self.warnings = take_warnings(lib.gpusim_schedule_get_diagnostics(pointer))
        self.notes = [text_of(note) for note in items_of(lib.gpusim_schedule_get_notes(pointer))]

    def __len__(self) -> int:
        return int(lib.gpusim_schedule_count_runs(self.pointer))

    @cached_property
    def runs(self) -> dict[str, NDArray[Any]]:
        """An array for each member of GpusimRun, in the trace's order.

        A job that was stopped has a row for each run. A time that does not apply is NO_TIME. `wait_s` and
        `run_s` are added, and are NaN without a start.
        """
        runs = ffi.new("GpusimRun[]", len(self))
        (_, size), *members = ffi.typeof("GpusimRun").fields
        _column_of(runs, size)[:] = ffi.sizeof("GpusimRun")
        for index in range(len(runs)):
            lib.gpusim_schedule_get_run(self.pointer, index, runs + index)
        columns = {name: _copy_of(_column_of(runs, member)) for name, member in members}
        start = np.where(columns["start"] != NO_TIME, columns["start"], np.nan)
        eligible = np.maximum(columns["eligible"], columns["submit"])
        return {**columns, "wait_s": np.maximum(start - eligible, 0), "run_s": columns["end"] - start}

    @cached_property
    def summary(self) -> dict[str, float]:
        """Each metric, such as "wait.p90", by its name. It is NaN if there is nothing to measure."""
        summary = owned(lib.gpusim_summarize(self.pointer), lib.gpusim_summary_free)
        return {text_of(name): lib.gpusim_summary_get(summary, name)
                for name in takewhile(bool, map(lib.gpusim_metric_name, count()))}

    def node_list(self, row: int) -> str:
        """The nodes of a row of `runs`, as in "g[1-2]"."""
        return self._placement(lib.gpusim_schedule_append_node_list, row)

    def gpu_index(self, row: int) -> str:
        """Its GPUs, as in "g1:0,1;g2:3"."""
        return self._placement(lib.gpusim_schedule_append_gpu_index, row)

    def _placement(self, append: Any, row: int) -> str:
        text = owned(lib.g_string_new(ffi.NULL), lambda text: lib.g_string_free(text, True))
        append(self.pointer, range(len(self))[row], text)
        return text_of(text.str)


def replay(cluster: Cluster, trace: Trace, policy: Policy | FilePath = "backfill", seed: int = 1) -> Schedule:
    """Replays the trace. Other threads run meanwhile, so replays can go side by side."""
    pointer, needs = begin(lib.gpusim_simulate, cluster, trace, policy, seed)
    return Schedule(owned(pointer, lib.gpusim_schedule_free, needs))
