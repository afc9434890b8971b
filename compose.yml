# LexiScan with each part in its own container. docs/deployment.md is the manual.
#
#     bin/secrets .env
#     docker compose up --detach --build --wait
#     docker compose exec site lexiscan createsuperuser
#
# Any other LEXISCAN_ setting goes in .env too.
name: lexiscan

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 3m

x-studio-settings: &studio-settings
  LEXISCAN_STUDIO_URL: http://label-studio:8080
  LEXISCAN_STUDIO_SECRET: ${LEXISCAN_STUDIO_SECRET:?run bin/secrets .env}

x-lexiscan: &lexiscan
  <<: *hardened
  image: lexiscan
  pull_policy: never
  user: "10001:10001"
  env_file: [.env]
  environment:
    <<: *studio-settings
    LEXISCAN_SECRET_KEY: ${LEXISCAN_SECRET_KEY:?run bin/secrets .env}
    LEXISCAN_DATABASE_URL: ${LEXISCAN_DATABASE_URL:-postgresql://lexiscan:${DATABASE_PASSWORD:?run bin/secrets .env}@database:5432/lexiscan}
    LEXISCAN_BROKER_URL: ${LEXISCAN_BROKER_URL:-redis://:${BROKER_PASSWORD:?run bin/secrets .env}@broker:6379/0}
    LEXISCAN_S3_URL: ${LEXISCAN_S3_URL:-http://storage:8333}
    LEXISCAN_S3_BUCKET: ${LEXISCAN_S3_BUCKET:-lexiscan}
    LEXISCAN_S3_ACCESS_KEY: ${LEXISCAN_S3_ACCESS_KEY:?run bin/secrets .env}
    LEXISCAN_S3_SECRET_KEY: ${LEXISCAN_S3_SECRET_KEY:?run bin/secrets .env}
  # Scratch space, which each container has to itself.
  volumes: [/var/lib/lexiscan, /tmp]
  depends_on:
    database: {condition: service_healthy}
    broker: {condition: service_healthy}
    storage: {condition: service_healthy}

x-background: &background
  <<: *lexiscan
  depends_on:
    site: {condition: service_healthy}
  healthcheck:
    <<: *health
    test: [CMD, sh, -c, "find /var/lib/lexiscan/pulse -mmin -2 | grep -q ."]

services:
  site:
    <<: *lexiscan
    build: .
    command: [lexiscan, service, site, --host, 0.0.0.0, --port, "8000"]
    ports: ["${LEXISCAN_LISTEN:-127.0.0.1:8000}:8000"]
    stop_grace_period: 30s
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8000/healthz"]

  scheduler:
    <<: *background
    command: [lexiscan, service, scheduler]

  worker-quick:
    <<: *background
    command: [lexiscan, worker, --queue, quick, --jobs, "2"]

  worker-read:
    <<: *background
    command: [lexiscan, worker, --queue, read, --queue, scan, --jobs, "2"]

  worker-train:
    <<: *background
    command: [lexiscan, worker, --queue, train]

  worker-transformer:
    <<: *background
    command: [lexiscan, worker, --queue, transformer]

  # docker compose --profile gpu up --detach --build --scale worker-transformer=0
  worker-gpu:
    <<: *background
    profiles: [gpu]
    image: lexiscan-gpu
    build:
      context: .
      args: {TORCH_INDEX: "${TORCH_INDEX:-https://pypi.org/simple}"}
    command: [lexiscan, worker, --gpu]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  label-studio:
    <<: *hardened
    image: lexiscan
    pull_policy: never
    user: "10001:10001"
    command: [lexiscan, service, label-studio, --host, 0.0.0.0, --port, "8080"]
    environment: *studio-settings
    volumes: ["label-studio:/var/lib/lexiscan", /tmp]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/health"]

  database:
    <<: *hardened
    image: postgres:15-bookworm
    user: "999:999"
    command:
      - postgres
      - --listen_addresses=0.0.0.0
      - --port=5432
      - --max_connections=200
      # A statement that fails may quote a contract.
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
      - --log_parameter_max_length=0
    environment:
      PGDATA: /var/lib/postgresql/data/cluster
      POSTGRES_USER: lexiscan
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?run bin/secrets .env}
    volumes: ["database:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    shm_size: 256m
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, lexiscan]

  # Jobs are rows in the database, so Redis has nothing to keep.
  broker:
    <<: *hardened
    image: redis:8-bookworm
    user: "999:999"
    command: [sh, -c, 'exec redis-server --bind 0.0.0.0 --port 6379 --save "" --requirepass "$$REDISCLI_AUTH"']
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?run bin/secrets .env}
    healthcheck:
      <<: *health
      test: [CMD, sh, -c, "redis-cli -h 127.0.0.1 -p 6379 ping | grep -q PONG"]

  # SeaweedFS. Its inner ports ask for no key, so they stay on the container's loopback.
  # Version 4.18 can spin a whole core while idle.
  storage:
    <<: *hardened
    image: chrislusf/seaweedfs:4.09
    user: "1000:1000"
    entrypoint: [weed]
    command:
      - -logtostderr=true
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.port=9333
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -volume.port=9340
      - -volume.max=1000
      - -volume.minFreeSpace=100MiB
      - -volume.preStopSeconds=0
      - -filer.port=8888
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.iam=false
    environment:
      AWS_ACCESS_KEY_ID: ${LEXISCAN_S3_ACCESS_KEY:?run bin/secrets .env}
      AWS_SECRET_ACCESS_KEY: ${LEXISCAN_S3_SECRET_KEY:?run bin/secrets .env}
      # The S3 gateway's gRPC port (18333) lets anyone add a key, and can be neither turned off nor bound apart.
      # With these it demands mutual TLS, has no certificate and trusts none, so no connection ever succeeds.
      WEED_GRPC_CA: /dev/null
      WEED_GRPC_S3_CERT: /dev/null
      WEED_GRPC_S3_KEY: /dev/null
    volumes: ["storage:/data"]
    tmpfs: [/tmp]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8333/healthz"]

volumes:
  database:
  label-studio:
  storage:
