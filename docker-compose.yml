# One host, one copy of each server. Fill in .env (see .env.example), then:
#   docker compose up --build --wait
name: seckill

x-servers: &servers
  SECKILL_MYSQL_DSN: seckill:${MYSQL_PASSWORD:?set it in .env}@tcp(mysql:3306)/seckill
  SECKILL_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
  SECKILL_KAFKA_BROKERS: kafka:9092
  # Passed on only if set.
  SECKILL_KAFKA_PARTITIONS:
  SECKILL_NAMESPACE:
  SECKILL_LOG_LEVEL:

# Passed on only if set.
x-stripe: &stripe
  SECKILL_STRIPE_SECRET_KEY:
  SECKILL_STRIPE_WEBHOOK_SECRET:
  SECKILL_STRIPE_RETURN_URL:
  SECKILL_STRIPE_RATE:
  SECKILL_STRIPE_GRACE:

x-tracing: &tracing
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:

x-seckill: &seckill
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-role: &role
  <<: *seckill
  restart: unless-stopped
  stop_grace_period: 30s # Time to drain.
  environment:
    <<: [*servers, *tracing, *stripe]
    SECKILL_ADMIN_LISTEN: 0.0.0.0:8081
  depends_on:
    migrate: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, seckill, healthcheck]
    interval: 5s
    timeout: 5s
    retries: 3
    start_period: 30s

services:
  gateway:
    <<: *role
    command: [gateway]
    environment:
      <<: [*servers, *tracing, *stripe]
      SECKILL_LISTEN: 0.0.0.0:8080
      SECKILL_ADMIN_LISTEN: 0.0.0.0:8081
      SECKILL_ADMIN_TOKEN: ${SECKILL_ADMIN_TOKEN:?set it in .env}
      SECKILL_FINANCE_TOKEN:
      SECKILL_READ_ONLY_TOKEN:
      # Passed on only if set. The gateway needs the secret, or the JWKS with issuer and audience.
      SECKILL_SHOPPER_SECRET:
      SECKILL_SHOPPER_JWKS_URL:
      SECKILL_SHOPPER_ISSUER:
      SECKILL_SHOPPER_AUDIENCE:
      SECKILL_ALLOWED_ORIGINS:
      SECKILL_RATE_PER_SHOPPER:
      SECKILL_RATE_PER_IP:
      SECKILL_TRUSTED_PROXIES:
      SECKILL_PAYMENT_SECRET: ${SECKILL_PAYMENT_SECRET:?set it in .env}
    ports:
      - ${PUBLIC_PORT:-8080}:8080
      - 127.0.0.1:${ADMIN_PORT:-8081}:8081

  order-worker:
    <<: *role
    command: [order-worker]

  reconciler:
    <<: *role
    command: [reconciler]
    environment:
      <<: [*servers, *tracing, *stripe]
      SECKILL_ADMIN_LISTEN: 0.0.0.0:8081
      SECKILL_OUTBOX_RESEND_AFTER:
      SECKILL_OUTBOX_MAX_ATTEMPTS:

  delay-canceller:
    <<: *role
    command: [delay-canceller]

  migrate:
    <<: *seckill
    command: [migrate]
    environment: *servers
    depends_on:
      mysql: { condition: service_healthy }
      redis: { condition: service_healthy }
      kafka: { condition: service_healthy }

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    stop_grace_period: 1m
    command: [--innodb-buffer-pool-size=1G, --innodb-redo-log-capacity=1G]
    environment:
      MYSQL_ROOT_HOST: localhost
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?set it in .env}
      MYSQL_DATABASE: seckill
      MYSQL_USER: seckill
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in .env}
    volumes: ["mysql:/var/lib/mysql"]
    healthcheck:
      # By TCP, because the image's set-up server answers on the socket too early.
      test: [CMD-SHELL, 'MYSQL_PWD="$$MYSQL_PASSWORD" mysql -h 127.0.0.1 -u seckill -e "DO 1" seckill']
      interval: 5s
      timeout: 5s
      retries: 5
      start_period: 2m

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 5s
      retries: 5

  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:9092"]
      interval: 15s # Each check starts a JVM.
      timeout: 15s
      retries: 5
      start_period: 1m

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      # Viewers need no login, and there is no admin with a known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/seckill.json
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/seckill.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/seckill.yml:ro
      - ./deploy/grafana/seckill.json:/etc/grafana/dashboards/seckill.json:ro
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]

volumes:
  prometheus:
  mysql:
  redis:
  kafka:
