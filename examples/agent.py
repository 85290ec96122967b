#!/usr/bin/env python3
"""An agent that starts jobs at random, for one episode of the example trace. It needs Gymnasium.

    PYTHONPATH=$(pkg-config --variable=pythondir gpusim) python3 agent.py
"""
import gymnasium


def main() -> None:
    env = gymnasium.make("gpusim.environment:gpusim/Scheduling-v0")
    observation, info = env.reset(seed=1)
    env.action_space.seed(1)
    score, is_over = 0.0, False
    while not is_over:
        action = env.action_space.sample(info["action_mask"])
        observation, reward, is_over, _, info = env.step(action)
        score += reward
    print(f"{info['summary']['jobs.ran']:.0f} jobs ran, and waited {-score:.0f} hours in all")


if __name__ == "__main__":
    main()
