# Laid over docker-compose.yml: two replicas of each service on one PostgreSQL. docs/deploy.md has the commands.
x-shared: &shared
  environment:
    AKIN_DATA: postgres://akin@postgres/akin?sslmode=disable
    PGPASSWORD: &password ${AKIN_POSTGRES_PASSWORD:?put a long random AKIN_POSTGRES_PASSWORD in .env}
  depends_on:
    postgres: {condition: service_healthy}

# The second replicas have no counterpart in the other file, so they say all that the first ones do there.
x-replica: &replica
  <<: *shared
  build:
    context: .
    args:
      BUILD_IMAGE: ${AKIN_BUILD_IMAGE:-golang:1.27}
      RUN_IMAGE: ${AKIN_RUN_IMAGE:-scratch}
  environment:
    AKIN_TOKEN: ${AKIN_TOKEN:?put a long random AKIN_TOKEN in .env}
    AKIN_DATA: postgres://akin@postgres/akin?sslmode=disable
    PGPASSWORD: *password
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
  postgres:
    image: ${AKIN_POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_USER: akin
      POSTGRES_PASSWORD: *password
      # The images' own default differs between versions 17 and 18.
      PGDATA: /pgdata
    volumes: ["postgres:/pgdata"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, akin]
      interval: 3s
      retries: 40

  oracle:
    <<: *shared
    command: serve oracle --listen :7070 --http :7071 --advertise oracle:7070
  oracle-2:
    <<: *replica
    command: serve oracle --listen :7070 --http :7071 --advertise oracle-2:7070

  # Each keeps to the first address that answers, so the two chains share the load until one breaks.
  solver:
    <<: *shared
    command: serve solver --listen :7070 --http :7071 --oracle oracle:7070,oracle-2:7070
  solver-2:
    <<: *replica
    command: serve solver --listen :7070 --http :7071 --oracle oracle-2:7070,oracle:7070
    ports: ["127.0.0.1:${AKIN_PORT_2:-7072}:7070"]

  bench:
    <<: *shared
    command: serve bench --listen :7070 --http :7071 --solver solver:7070,solver-2:7070
  bench-2:
    <<: *replica
    command: serve bench --listen :7070 --http :7071 --solver solver-2:7070,solver:7070

  experiment:
    entrypoint: /akin bench run --server bench:7070,bench-2:7070

volumes:
  postgres:
