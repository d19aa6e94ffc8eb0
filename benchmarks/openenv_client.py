"""Play whole episodes with OpenEnv's own client, which needs an environment of its own.

sqlverdict env serve &
HF_HUB_DISABLE_TELEMETRY=1 GRADIO_ANALYTICS_ENABLED=False python benchmarks/openenv_client.py [PORT]
"""

import sys
from pathlib import Path

import yaml
from openenv.core import GenericEnvClient

TASKS = yaml.safe_load((Path(__file__).parents[1] / "src/sqlverdict/env/tasks.yaml").read_text())["tasks"]


def main(port="7860"):
    with GenericEnvClient(base_url=f"http://127.0.0.1:{int(port)}").sync() as env:
        for task in TASKS:
            assert env.reset(task_id=task["id"], seed=3).observation["task_id"] == task["id"]
            steps = [env.step({"sql": sql}) for sql in ("SELEC", "SELECT 1", task["reference"])]
            assert [step.done for step in steps] == [False, False, True]
            assert (steps[-1].reward, env.state()["step_count"]) == (1, 3)
            print(task["id"], [step.reward for step in steps])
        env.reset()
        assert [env.step({"sql": "SELECT 1"}).done for _ in range(10)] == [False] * 9 + [True]
        print("an episode without a right answer ended after 10 steps")


if __name__ == "__main__":
    main(*sys.argv[1:])
