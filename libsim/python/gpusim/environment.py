"""An environment for Gymnasium in which the agent picks the job to start. Importing it registers its name.

    env = gymnasium.make("gpusim.environment:gpusim/Scheduling-v0", trace="jobs.csv", cluster="slurm.conf")
"""
from __future__ import annotations

import math
from contextlib import suppress
from typing import Any, Callable

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gpusim._headers import Job, Node, Totals
from gpusim._library import EXAMPLES, FilePath, PolicyError
from gpusim.inputs import Cluster, Policy, Trace
from gpusim.simulation import Simulation

Observation = dict[str, NDArray[np.float32]]

JOB_FEATURES = ("is_present", "nodes", "cpus", "mem_mb", "gpus", "limit_s", "waited_s")
NODE_FEATURES = ("up", "idle_cpus", "idle_mem_mb", "idle_gpus")
YEAR_S = 365 * 86400


def hours_waited(before: Totals, after: Totals) -> float:
    """The default reward: minus the hours that all jobs have waited between two decisions."""
    return float(before.wait_s - after.wait_s) / 3600


def _on_log_scale(amount: int, most: int) -> float:
    return min(1.0, math.log1p(amount) / math.log1p(max(1, most)))


def _node_features(node: Node) -> list[float]:
    return [node.up, node.idle_cpus / max(1, node.cpus), node.idle_mem_mb / max(1, node.mem_mb),
            node.idle_gpus / max(1, node.gpus)]


class SchedulingEnv(gymnasium.Env):
    """An episode replays the trace, by default the installed example.

    Action k starts the job at place k of the queue, and time stands still while other jobs wait. The action
    `window`, an empty place and a job that does not fit let time run on to the next decision. If nothing is
    left to happen then, the first job that fits is started, so every episode ends.

    An observation has `jobs`, a row of JOB_FEATURES for each place, and `nodes`, a row of NODE_FEATURES for
    each node. A job's amounts are on a logarithmic scale on which the whole cluster, or a year, is 1. A
    node's are shares of its own. `simulation` is there for other observations, and for looking ahead.

    `info` has the `time` and an `action_mask` without the empty places, and at the end the `summary`.
    """

    def __init__(self, trace: Trace | FilePath | None = None, cluster: Cluster | FilePath | None = None,
                 policy: Policy | FilePath = "backfill", window: int = 16,
                 reward: Callable[[Totals, Totals], float] = hours_waited) -> None:
        if window < 1:
            raise ValueError(f"window is {window}, but the agent must see at least one job")
        if trace is None:
            trace, cluster = EXAMPLES / "jobs.csv", cluster or EXAMPLES / "cluster.yaml"
        self.trace = trace if isinstance(trace, Trace) else Trace.load(trace)
        self.cluster = (cluster if isinstance(cluster, Cluster)
                        else Cluster.load(*([cluster] if cluster else []), trace=self.trace))
        self.policy = policy if isinstance(policy, Policy) else Policy(policy)
        self.window = window
        self.reward = reward
        self.simulation = Simulation(self.cluster, self.trace, self.policy)

        nodes = self.simulation.nodes()
        self._most = {"nodes": len(nodes), "limit_s": YEAR_S, "waited_s": YEAR_S}
        for name in "cpus", "mem_mb", "gpus":
            self._most[name] = sum(getattr(node, name) for node in nodes)
        self.action_space = gymnasium.spaces.Discrete(window + 1)
        self.observation_space = gymnasium.spaces.Dict({
            "jobs": gymnasium.spaces.Box(0, 1, (window, len(JOB_FEATURES)), np.float32),
            "nodes": gymnasium.spaces.Box(0, 1, (len(nodes), len(NODE_FEATURES)), np.float32)})

    def reset(self, *, seed: int | None = None,
              options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        policy_seed = int(self.np_random.integers(2**32))
        self.simulation = Simulation(self.cluster, self.trace, self.policy, policy_seed)
        self._run_on()
        return self._observe()

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= action <= self.window:
            raise ValueError(f"action {action} is not from 0 to {self.window}")
        before = self.simulation.totals
        jobs = self.simulation.waiting(self.window)
        has_started = action < len(jobs) and self.simulation.start(jobs[action])
        time_stands = has_started and bool(self.simulation.waiting(1))
        is_over = not time_stands and not self._run_on()
        reward = self.reward(before, self.simulation.totals)
        observation, info = self._observe()
        if is_over:
            info["summary"] = self.simulation.copy().finish().summary
        return observation, reward, is_over, False, info

    def _run_on(self) -> bool:
        """Returns whether there is another decision."""
        while True:
            with suppress(PolicyError):  # a job has room, and nothing else will happen
                if self.simulation.step():
                    return True
            if not any(map(self.simulation.start, self.simulation.waiting())):
                return False
            if self.simulation.waiting(1):
                return True

    def _job_features(self, job: Job) -> list[float]:
        return [1, *(_on_log_scale(getattr(job, name), self._most[name]) for name in JOB_FEATURES[1:])]

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        jobs = np.zeros((self.window, len(JOB_FEATURES)), np.float32)
        for place, number in enumerate(self.simulation.waiting(self.window)):
            jobs[place] = self._job_features(self.simulation.job(number))
        nodes = np.array([_node_features(node) for node in self.simulation.nodes()], np.float32).clip(0, 1)
        mask = np.append(jobs[:, 0], 1).astype(np.int8)
        return {"jobs": jobs, "nodes": nodes}, {"time": self.simulation.time, "action_mask": mask}


gymnasium.register("gpusim/Scheduling-v0", "gpusim.environment:SchedulingEnv")
