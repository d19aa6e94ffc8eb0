spec_version: 1
name: sqlverdict
version: 0.1.0
type: space
runtime: fastapi
app: sqlverdict.env.server.asgi:app
port: 7860
validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.0
    floor_margin: 0.5
  resources:
    cpu: 2.0
    memory_mb: 2048
    disk_mb: 512
    episode_timeout_s: 600.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [sql]
