"""What a replay takes: a trace, a cluster and a policy. They never change, so threads may share them."""
from __future__ import annotations

import os
from typing import Any, Iterable, TypeVar

from gpusim._headers import JobSpec
from gpusim._library import FilePath, c_structs, c_text, c_texts, call, ffi, lib, owned, take_warnings

Self = TypeVar("Self")


class ReadOnly:
    """`pointer` is for the functions of gpusim.lib."""

    pointer: Any

    def __deepcopy__(self: Self, memo: object) -> Self:
        return self


class Trace(ReadOnly):
    """The jobs to replay. `warnings` says what reading them assumed or left out."""

    def __init__(self, pointer: Any) -> None:
        self.pointer = owned(pointer, lib.gpusim_trace_free)
        self.warnings = take_warnings(lib.gpusim_trace_get_diagnostics(pointer))

    @staticmethod
    def load(*paths: FilePath, columns: str = "", timezone: str = "", date_order: str = "", from_: str = "",
             to: str = "", skip_bad_rows: bool = False) -> Trace:
        """Reads files or folders as --trace does. The options are those of the command."""
        options = {"columns": columns, "timezone": timezone, "date_order": date_order, "from": from_,
                   "to": to, "skip_bad_rows": skip_bad_rows}
        if not paths:
            raise TypeError("Trace.load() needs the path of a trace")
        return Trace(call(lib.gpusim_trace_load, c_texts(paths), c_structs("GpusimTraceOptions", [options])))

    @staticmethod
    def of(jobs: Iterable[JobSpec]) -> Trace:
        specs = list(map(vars, jobs))
        return Trace(call(lib.gpusim_trace_new, c_structs("GpusimJobSpec", specs), len(specs)))


class Cluster(ReadOnly):
    """Nodes, partitions and settings. `warnings` says what was assumed, and what is not modelled."""

    def __init__(self, pointer: Any) -> None:
        self.pointer = owned(pointer, lib.gpusim_cluster_free)
        self.warnings = take_warnings(lib.gpusim_cluster_get_diagnostics(pointer))

    @staticmethod
    def load(*paths: FilePath, lines: str | Iterable[str] = (), trace: Trace | None = None) -> Cluster:
        """Reads files as --cluster does, and `lines` as --set does. Without nodes, `trace` implies them."""
        return Cluster(call(lib.gpusim_cluster_load, c_texts(paths),
                            c_texts([lines] if isinstance(lines, str) else lines),
                            trace.pointer if trace is not None else ffi.NULL))


class Policy(ReadOnly):
    """As --policy names it: "backfill:depth=4", or a plug-in such as "./las.so"."""

    def __init__(self, spec: FilePath) -> None:
        self.spec = os.fspath(spec)
        self.pointer = owned(call(lib.gpusim_policy_load, c_text(spec)), lib.gpusim_policy_free)


def begin(function: Any, cluster: Cluster, trace: Trace, policy: Policy | FilePath,
          seed: int) -> tuple[Any, Any]:
    """Calls gpusim_simulate() or gpusim_simulation_new(). Returns its result, and what must outlive that."""
    policy = policy if isinstance(policy, Policy) else Policy(policy)
    needs = cluster.pointer, trace.pointer, policy.pointer
    return call(function, *needs, c_structs("GpusimSimulateOptions", [{"seed": seed}])), needs
