"""Put 200 sessions at once on a server of this script's own, on loopback. Linux only.

    python benchmarks/env_load.py

Half speak HTTP and half WebSocket, and a tenth send runaway queries. Each marks its queries with its own
number and checks every reply for it. HTTP sessions are left to expire, and then memory is read.
"""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter

import httpx
from websockets.asyncio.client import connect

from sqlverdict.env import load_tasks

SESSIONS, WAVES, IDLE_SECONDS, MOST_SECONDS = 200, 4, 8, 100
TASKS = list(load_tasks().values())
RUNAWAYS = [
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + {} FROM n) SELECT COUNT(*) FROM n",
    "WITH RECURSIVE s(t) AS (SELECT '{}' UNION ALL SELECT t || t FROM s) SELECT MAX(length(t)) FROM s",
]
# One function call that takes minutes. Only killing the worker stops it.
UNSTOPPABLE = "SELECT instr(printf('%.*c', 999999, 'a'), printf('%.*c', 499999, 'a') || n || {}) FROM many"
MANY = "WITH RECURSIVE many(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM many WHERE n < 99) "


async def play(number, send, all_open):
    task = TASKS[number // 2 % len(TASKS)]
    await send("reset", {"task_id": task.id})
    await all_open.wait()
    marked = f"SELECT {number} AS mine"
    runaway = MANY + UNSTOPPABLE if number == SESSIONS else RUNAWAYS[number % 2]
    queries = [marked, *[runaway.format(number)] * (number % 20 < 2), f"{task.references[0]} -- {number}"]
    for count, sql in enumerate(queries, 1):
        reply = await send("step", {"sql": sql})
        seen = reply["observation"]
        assert (seen["task_id"], seen["step_count"], seen["last_sql"]) == (task.id, count, sql)
        if sql == marked:
            assert seen["last_result"]["rows"] == [[number]]
        else:
            assert (reply["reward"], reply["done"]) == ((1, True) if count == len(queries) else (0, False))


async def over_http(number, client, replies, all_open):
    session = {}

    async def send(kind, data):
        reply = await client.post(f"/{kind}", json=data | session)
        replies[f"HTTP {reply.status_code}"] += 1
        session.setdefault("session_id", reply.raise_for_status().json().get("session_id"))
        return reply.json()

    await play(number, send, all_open)


async def over_websocket(number, client, replies, all_open):
    async with connect(f"ws://127.0.0.1:{client.base_url.port}/ws", proxy=None, open_timeout=60) as socket:

        async def send(kind, data):
            await socket.send(json.dumps({"type": kind, "data": data}))
            reply = json.loads(await socket.recv())
            replies[f"WebSocket {reply['type']}"] += 1
            return reply["data"]

        await play(number, send, all_open)


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def memory(pid):
    workers = [
        each for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()
    ]
    return f"server {resident_mb(pid):.1f} MB, workers {sum(map(resident_mb, workers)):.1f} MB"


async def load(url, pid):
    limits = httpx.Limits(max_connections=SESSIONS, max_keepalive_connections=0)
    async with httpx.AsyncClient(base_url=url, timeout=60, limits=limits, trust_env=False) as client:
        for task in TASKS:
            await client.post("/step", json={"task_id": task.id, "action": {"sql": task.references[0]}})
        print(f"before: {memory(pid)}")
        for wave in range(WAVES):
            replies, all_open, started = Counter(), asyncio.Barrier(SESSIONS), perf_counter()
            numbers = range(wave * SESSIONS, (wave + 1) * SESSIONS)
            await asyncio.gather(
                *(
                    (over_http if n % 4 in (0, 3) else over_websocket)(n, client, replies, all_open)
                    for n in numbers
                )
            )
            seconds = perf_counter() - started
            while (await client.get("/health")).json()["sessions"]:
                await asyncio.sleep(0.5)
            print(f"wave {wave + 1}: {seconds:.1f} s, {dict(replies)}; once expired: {memory(pid)}")


def main():
    options = ["--host", "127.0.0.1", "--port", "0", "--idle-seconds", str(IDLE_SECONDS)]
    command = [sys.executable, "-m", "sqlverdict", "env", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            asyncio.run(asyncio.wait_for(load(url, server.pid), MOST_SECONDS))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
