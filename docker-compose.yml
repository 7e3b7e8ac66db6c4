# The three services, each with its own SQLite volume. docs/deploy.md has the commands.
x-akin: &akin
  build:
    context: .
    args:
      BUILD_IMAGE: ${AKIN_BUILD_IMAGE:-golang:1.27}
      RUN_IMAGE: ${AKIN_RUN_IMAGE:-scratch}
  environment:
    AKIN_TOKEN: &token ${AKIN_TOKEN:?put a long random AKIN_TOKEN in .env}
    AKIN_DATA: /data/akin
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  healthcheck:
    test: [CMD, /akin, health]
    interval: 3s
    timeout: 10s
    retries: 20

services:
  oracle:
    <<: *akin
    command: serve oracle --listen :7070 --http :7071
    volumes: ["oracle:/data"]
    ports: ["127.0.0.1:${AKIN_ORACLE_HTTP_PORT:-7081}:7071"]

  solver:
    <<: *akin
    command: serve solver --listen :7070 --http :7071 --oracle oracle:7070
    volumes: ["solver:/data"]
    ports:
      - 127.0.0.1:${AKIN_PORT:-7070}:7070
      - 127.0.0.1:${AKIN_HTTP_PORT:-7071}:7071
    depends_on:
      oracle: {condition: service_healthy}

  bench:
    <<: *akin
    command: serve bench --listen :7070 --http :7071 --solver solver:7070
    volumes: ["bench:/data"]
    ports:
      - 127.0.0.1:${AKIN_BENCH_PORT:-7090}:7070
      - 127.0.0.1:${AKIN_BENCH_HTTP_PORT:-7091}:7071
    depends_on:
      solver: {condition: service_healthy}

  # For `run` only: it reads experiment files from this folder and writes reports to it.
  experiment:
    <<: *akin
    profiles: [client]
    entrypoint: /akin bench run --server bench:7070
    command: quick
    environment:
      AKIN_TOKEN: *token
    volumes: [".:/work"]
    working_dir: /work
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      bench: {condition: service_healthy}

volumes:
  oracle:
  solver:
  bench:
