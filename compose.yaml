# Rulewood on one host, with PostgreSQL and Redis. docs/deployment.md explains it.
x-rulewood: &rulewood
  build: .
  init: true
  restart: unless-stopped
  volumes: [data:/data]
  env_file: .env
  environment:
    DATABASE_URL: postgres://rulewood:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/rulewood
    REDIS_URL: redis://redis/0
    RULEWOOD_PROXY: "*" # only this host can reach the published port

services:
  web:
    <<: *rulewood
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 5m
      interval: 15s

  worker:
    <<: *rulewood
    command: [worker]
    depends_on:
      web: { condition: service_healthy } # which migrates

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rulewood
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rulewood]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # the database knows every job

volumes:
  data:
  postgres:
