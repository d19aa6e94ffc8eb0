# The training environment. From the root of the repository:
#   docker build -f deploy/openenv/Dockerfile -t sqlverdict-env .
FROM python:3.12-slim

WORKDIR /app
COPY pyproject.toml README.md LICENSE ./
COPY src ./src
RUN pip install --no-cache-dir ".[server]" && useradd --create-home --uid 1000 agent
USER agent

EXPOSE 7860
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health')"]
CMD ["sqlverdict", "env", "serve", "--host", "0.0.0.0", "--port", "7860"]
