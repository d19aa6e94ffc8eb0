"""The application with the built-in tasks, for tools that take an import path, as openenv.yaml does."""

from sqlverdict.env.server import create_app

app = create_app()
