"""The environment, from an installation on PYTHONPATH."""
import unittest
import warnings

import gymnasium
from gymnasium.utils.env_checker import check_env

from gpusim import Cluster, JobSpec, Trace
from gpusim.environment import SchedulingEnv


def play(*actions: int) -> list[tuple[float, bool]]:
    """The rewards and ends of the steps, where jobs of one and three hours wait for one GPU."""
    trace = Trace.of(JobSpec(run_s=3600 * hours, limit_s=3600 * hours, gpus=1) for hours in (3, 1))
    env = SchedulingEnv(trace, Cluster.load(lines="NodeName=g1 Gres=gpu:1"), window=2)
    env.reset()
    return [env.step(action)[1:3] for action in actions]


class Environment(unittest.TestCase):
    def test_the_checker_of_gymnasium_has_no_complaint(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(gymnasium.make("gpusim/Scheduling-v0").unwrapped)

    def test_the_reward_is_minus_the_hours_waited(self) -> None:
        self.assertEqual(play(0, 0, 0), [(0, False), (-3, False), (0, True)])
        self.assertEqual(play(1, 2, 0), [(0, False), (-1, False), (0, True)])

    def test_an_episode_ends_though_the_agent_starts_nothing(self) -> None:
        self.assertEqual(play(2, 2, 2), [(0, False), (-3, False), (0, True)])


if __name__ == "__main__":
    unittest.main()
