#!/usr/bin/env python3
"""The loop of stepping.c through ctypes.

    python3 stepping.py [path of libgpusim.so]

Without a path, pkg-config says where the library is.
"""
import ctypes as c
import math
import subprocess
import sys
from typing import Any, List, Tuple

WINDOW = 16  # how many waiting jobs are looked at


def members(kind: Any, names: str) -> List[Tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class GError(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p)]


class JobSpec(c.Structure):
    _fields_ = (members(c.c_size_t, "size") + members(c.c_int64, "submit run_s limit_s nodes cpus mem_mb gpus")
                + members(c.c_double, "priority")
                + members(c.c_char_p, "job_id name user account partition qos gpu_type sbatch_options"))


class JobInfo(c.Structure):
    """The library fills in as much as `size` says, so the members that follow these can be left out."""
    _fields_ = [("size", c.c_size_t), ("number", c.c_int64), ("job_id", c.c_char_p)]


def find_library() -> str:
    folder = subprocess.check_output(["pkg-config", "--variable=libdir", "gpusim"], universal_newlines=True)
    return folder.strip() + "/libgpusim.so.0"


library = c.CDLL(sys.argv[1] if len(sys.argv) > 1 else find_library())


def call(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(library, "gpusim_" + name)
    function.restype = result
    value = function(*arguments)
    return c.c_void_p(value) if result is c.c_void_p else value


def attempt(name: str, result: Any, *arguments: Any) -> Any:
    """For the functions that take a GError last."""
    error = c.POINTER(GError)()
    value = call(name, result, *arguments, c.byref(error))
    if error:
        raise RuntimeError(error.contents.message.decode())
    return value


def finish(simulation: c.c_void_p) -> float:
    summary = call("summarize", c.c_void_p, attempt("simulation_finish", c.c_void_p, simulation))
    wait = float(call("summary_get", c.c_double, summary, b"wait.mean"))
    call("summary_free", None, summary)
    return wait


def look_ahead(simulation: c.c_void_p, job: c.c_int64, starts: bool) -> float:
    """The mean wait if the job starts now, or does not, and the policy takes over from the next decision."""
    copy = attempt("simulation_copy", c.c_void_p, simulation)
    try:
        if starts and not attempt("simulation_start", c.c_int, copy, job, None):
            return math.inf
        if not call("simulation_step", c.c_int, copy, None) and not starts:
            return math.inf
        return finish(copy)
    finally:
        call("simulation_free", None, copy)


def decide(simulation: c.c_void_p) -> None:
    waiting = (c.c_int64 * WINDOW)()
    count = call("simulation_list_waiting", c.c_size_t, simulation, waiting, c.c_size_t(WINDOW))
    for number in map(c.c_int64, waiting[:count]):
        job = JobInfo(c.sizeof(JobInfo))
        call("simulation_get_job", c.c_int, simulation, number, c.byref(job))
        if (look_ahead(simulation, number, True) <= look_ahead(simulation, number, False)
                and attempt("simulation_start", c.c_int, simulation, number, None)):
            print(f"{call('simulation_get_time', c.c_int64, simulation):5} s: start {job.job_id.decode()}")


def main() -> None:
    size = c.sizeof(JobSpec)
    jobs = (JobSpec * 3)(JobSpec(size, job_id=b"train", submit=0, run_s=7200, limit_s=8000, gpus=4),
                         JobSpec(size, job_id=b"test-1", submit=60, run_s=300, limit_s=600, gpus=2),
                         JobSpec(size, job_id=b"test-2", submit=60, run_s=600, limit_s=600, gpus=2))
    trace = attempt("trace_new", c.c_void_p, jobs, c.c_size_t(len(jobs)))
    lines = (c.c_char_p * 2)(b"NodeName=g1 CPUs=16 Gres=gpu:4", None)
    cluster = attempt("cluster_load", c.c_void_p, None, lines, None)
    policy = attempt("policy_load", c.c_void_p, b"backfill:order=shortest")
    simulation = attempt("simulation_new", c.c_void_p, cluster, trace, policy, None)

    while attempt("simulation_step", c.c_int, simulation):
        decide(simulation)

    late = JobSpec(size, job_id=b"late", submit=9000, run_s=60, limit_s=60, gpus=1)
    attempt("simulation_submit", c.c_int, simulation, c.byref(late), c.c_size_t(1))
    while attempt("simulation_step", c.c_int, simulation):
        decide(simulation)

    print(f"mean wait {finish(simulation):.0f} s")
    for kind, made in ("simulation", simulation), ("policy", policy), ("cluster", cluster), ("trace", trace):
        call(kind + "_free", None, made)


if __name__ == "__main__":
    main()
