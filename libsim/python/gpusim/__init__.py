"""Replays job traces on a modelled GPU cluster, at once or one decision at a time.

    trace = gpusim.Trace.load("jobs.csv")
    cluster = gpusim.Cluster.load("slurm.conf", trace=trace)
    runs = gpusim.replay(cluster, trace, "backfill").runs

Times are seconds, as in the C headers. `ffi` and `lib` reach the rest of the C API through cffi, and
gpusim.environment has an environment for Gymnasium.
"""
from gpusim._headers import NO_TIME, UNLIMITED, Gpu, Job, JobSpec, Node, Totals
from gpusim._library import EXAMPLES, Doubt, Error, PolicyError, ffi, lib, text_of
from gpusim.inputs import Cluster, Policy, Trace
from gpusim.schedule import Schedule, replay
from gpusim.simulation import Simulation

__all__ = ["EXAMPLES", "NO_TIME", "UNLIMITED", "Cluster", "Doubt", "Error", "Gpu", "Job", "JobSpec", "Node",
           "Policy", "PolicyError", "Schedule", "Simulation", "Totals", "Trace", "ffi", "lib", "replay"]
__version__ = text_of(lib.gpusim_version())
