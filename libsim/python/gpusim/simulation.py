"""A simulation that the caller drives from one decision to the next. <gpusim/simulation.h> has the rules."""
from __future__ import annotations

from typing import Any

from gpusim._headers import NO_TIME, Gpu, Job, JobSpec, Node, Totals
from gpusim._library import FilePath, c_structs, c_text, call, ffi, lib, owned, read_struct, text_of
from gpusim.inputs import Cluster, Policy, Trace, begin
from gpusim.schedule import Schedule


class Simulation:
    """Jobs, nodes and a node's GPUs are told by number, from 0. It is for one thread at a time.

    The policy orders the queue, but starts jobs only in run_policy() and finish().
    """

    def __init__(self, cluster: Cluster, trace: Trace, policy: Policy | FilePath = "backfill",
                 seed: int = 1) -> None:
        self._adopt(*begin(lib.gpusim_simulation_new, cluster, trace, policy, seed))

    def _adopt(self, pointer: Any, needs: object) -> None:
        self.pointer = owned(pointer, lib.gpusim_simulation_free, needs)
        self._needs = needs

    def copy(self) -> Simulation:
        """A simulation in the same state, which goes on independently."""
        other = Simulation.__new__(Simulation)
        other._adopt(call(lib.gpusim_simulation_copy, self.pointer), self._needs)
        return other

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Simulation:
        return self.copy()

    def step(self) -> bool:
        """Runs on to the next decision, and returns whether there is one.

        It raises PolicyError if nothing is left to happen, although a job could start.
        """
        return bool(call(lib.gpusim_simulation_step, self.pointer))

    def wake_at(self, time: int) -> None:
        """Asks for a decision at a later time, whether or not jobs wait."""
        lib.gpusim_simulation_wake_at(self.pointer, time)

    def start(self, job: int, nodes: str | None = None) -> bool:
        """Starts a job if it fits: anywhere, or on some of "g[1-2]" or of "g1:0,1;g2:3"."""
        return bool(call(lib.gpusim_simulation_start, self.pointer, job, c_text(nodes)))

    def stop(self, job: int) -> bool:
        """Stops a running job, which waits again once it has saved its work."""
        return bool(call(lib.gpusim_simulation_stop, self.pointer, job))

    def reserve(self, job: int) -> int | None:
        """Keeps the earliest room for a waiting job until the next step, and returns when that is."""
        time = call(lib.gpusim_simulation_reserve, self.pointer, job)
        return int(time) if time != NO_TIME else None

    def submit(self, *jobs: JobSpec) -> None:
        call(lib.gpusim_simulation_submit, self.pointer, c_structs("GpusimJobSpec", map(vars, jobs)),
             len(jobs))

    def run_policy(self) -> None:
        """Lets the policy make a pass now."""
        call(lib.gpusim_simulation_run_policy, self.pointer)

    def finish(self) -> Schedule:
        """Leaves all remaining decisions to the policy."""
        return Schedule(owned(call(lib.gpusim_simulation_finish, self.pointer), lambda _: None, self.pointer))

    @property
    def time(self) -> int:
        return int(lib.gpusim_simulation_get_time(self.pointer))

    @property
    def totals(self) -> Totals:
        """Sums over all jobs from the beginning until now."""
        return Totals(**self._read("GpusimTotals", lib.gpusim_simulation_get_totals))

    def waiting(self, most: int | None = None) -> list[int]:
        """The waiting jobs in queue order, or only the first of them."""
        return self._list(lib.gpusim_simulation_list_waiting, most)

    def running(self, most: int | None = None) -> list[int]:
        """The running jobs in the order of their planned ends."""
        return self._list(lib.gpusim_simulation_list_running, most)

    def job(self, job: int) -> Job:
        """Raises IndexError for a job that has not been submitted yet."""
        return Job(**self._read("GpusimJobInfo", lib.gpusim_simulation_get_job, job))

    def placement(self, job: int) -> dict[str, list[int]]:
        """The names of a running job's nodes, with its GPUs on each."""
        part = ffi.new("GpusimJobNode *", [ffi.sizeof("GpusimJobNode")])
        gpus: dict[str, list[int]] = {}
        while lib.gpusim_simulation_get_job_node(self.pointer, job, len(gpus), part):
            gpus[text_of(part.name)] = [part.devices[i] for i in range(part.gpus)]
        return gpus

    def nodes(self) -> list[Node]:
        return [Node(**each) for each in self._read_all("GpusimNodeInfo", lib.gpusim_simulation_get_node)]

    def gpus(self, node: int) -> list[Gpu]:
        return [Gpu(**each) for each in self._read_all("GpusimGpuInfo", lib.gpusim_simulation_get_gpu, node)]

    def tenants(self, node: int, gpu: int) -> list[int]:
        """The jobs that hold a GPU or a share of it."""
        most = self._read("GpusimGpuInfo", lib.gpusim_simulation_get_gpu, node, gpu)["tenants"]
        return self._list(lib.gpusim_simulation_list_tenants, most, node, gpu)

    def speed(self, job: int, node: int, gpu: int) -> float:
        """How fast the job would run on that GPU, against its run time in the trace."""
        return float(lib.gpusim_simulation_get_speed(self.pointer, job, node, gpu))

    def _list(self, lister: Any, most: int | None, *numbers: int) -> list[int]:
        jobs = ffi.new("gint64[]", most if most is not None else lister(self.pointer, ffi.NULL, 0))
        return list(jobs[0:lister(self.pointer, *numbers, jobs, len(jobs))])

    def _read(self, struct: str, getter: Any, *numbers: int) -> dict[str, Any]:
        members = read_struct(struct, getter, self.pointer, *numbers)
        if members is None:
            raise IndexError(f"the simulation has no {struct} for {', '.join(map(str, numbers))} now")
        return members

    def _read_all(self, struct: str, getter: Any, *numbers: int) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        while members := read_struct(struct, getter, self.pointer, *numbers, len(found)):
            found.append(members)
        return found
