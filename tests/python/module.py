"""The Python module, from a build or an installation on PYTHONPATH."""
import gc
import math
import unittest
from pathlib import Path

import numpy as np

import gpusim
from gpusim import Cluster, JobSpec, Simulation, Trace

EXAMPLES = Path(__file__).parents[2] / "traces/examples"
NODE = "NodeName=g1 CPUs=8 Gres=gpu:v100:1,gpu:a100:1"


def small_trace() -> Trace:
    return Trace.of([JobSpec(job_id="first", run_s=600, limit_s=600, gpus=2, user="åsa"),
                     JobSpec(submit=100, run_s=90, limit_s=90, gpus=1, gpu_speed="v100:1,a100:3"),
                     JobSpec(submit=100, run_s=90, limit_s=90, gpus=3)])


class Replay(unittest.TestCase):
    def test_runs_are_columns_that_outlive_their_inputs(self) -> None:
        with self.assertWarnsRegex(gpusim.Doubt, "no speed by GPU type"):
            schedule = gpusim.replay(Cluster.load(lines=NODE), small_trace())
        gc.collect()
        self.assertEqual([schedule.node_list(0), schedule.gpu_index(-2)], ["g1", "g1:0"])
        runs = schedule.runs
        del schedule
        self.assertEqual(runs["job_id"].tolist(), ["first", "2", "3"])
        self.assertEqual(runs["user"].tolist(), ["åsa", "", ""])
        self.assertEqual(runs["start"].tolist(), [0, 600, gpusim.NO_TIME])
        self.assertEqual((runs["state"] == "rejected").tolist(), [False, False, True])
        np.testing.assert_equal(runs["wait_s"], [0, 500, math.nan])
        np.testing.assert_equal(runs["run_s"], [600, 90, math.nan])

    def test_the_columns_agree_with_the_summary(self) -> None:
        schedule = gpusim.replay(Cluster.load(EXAMPLES / "cluster.yaml"), Trace.load(EXAMPLES / "jobs.csv"))
        self.assertEqual(len(schedule), 2000)
        self.assertAlmostEqual(schedule.runs["wait_s"].mean(), schedule.summary["wait.mean"])

    def test_no_jobs_give_empty_columns(self) -> None:
        self.assertEqual(len(gpusim.replay(Cluster.load(lines=NODE), Trace.of([])).runs["user"]), 0)

    def test_errors_carry_the_message_of_the_library(self) -> None:
        self.assertRaisesRegex(gpusim.Error, "absent.csv", Trace.load, "absent.csv")
        self.assertRaisesRegex(gpusim.Error, "backfill", gpusim.Policy, "backfil")
        self.assertRaisesRegex(gpusim.Error, "run_s is -1", Trace.of, [JobSpec(run_s=-1)])


class Stepping(unittest.TestCase):
    def test_a_driver_sees_devices_and_stops_and_moves_jobs(self) -> None:
        simulation = Simulation(Cluster.load(lines=[NODE, "Jobs=ALL Checkpoint=OnStop"]), small_trace())
        self.assertTrue(simulation.step() and simulation.start(0) and simulation.step())
        self.assertEqual((simulation.time, simulation.waiting(), simulation.running()), (100, [1], [0]))
        self.assertEqual(simulation.placement(0), {"g1": [0, 1]})
        self.assertEqual([(gpu.type, gpu.tenants) for gpu in simulation.gpus(0)], [("v100", 1), ("a100", 1)])
        self.assertEqual((simulation.tenants(0, 1), simulation.speed(1, 0, 1)), ([0], 3))
        self.assertEqual((simulation.nodes()[0].idle_gpus, simulation.totals.gpu_s), (0, 200))
        self.assertEqual(simulation.copy().reserve(1), 600)
        self.assertRaises(IndexError, simulation.job, 7)
        self.assertRaisesRegex(gpusim.PolicyError, "no node g7", simulation.start, 1, "g7")

        self.assertTrue(simulation.stop(0) and simulation.start(1, "g1:1"))
        with self.assertWarns(gpusim.Doubt):
            schedule = simulation.finish()
        del simulation
        gc.collect()
        self.assertEqual(schedule.runs["end"].tolist(), [100, 630, 130, gpusim.NO_TIME])


if __name__ == "__main__":
    unittest.main()
