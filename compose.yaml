# Put POSTGRES_PASSWORD (letters and digits) and OFFERENGINE_SECRET_KEY in .env, with any other settings.
# Then: docker compose up
x-app: &app
  build: .
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgres://offerengine:${POSTGRES_PASSWORD:?}@postgres/offerengine
    REDIS_URL: redis://redis/0
    OFFERENGINE_SECRET_KEY: ${OFFERENGINE_SECRET_KEY:?}
    OFFERENGINE_URL: http://web:8080
    OFFERENGINE_ALLOWED_HOSTS: web,${OFFERENGINE_ALLOWED_HOSTS:-}
  volumes:
    - files:/data

x-service: &service
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: -c max_connections=250 -c shared_buffers=256MB -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 1gb
    environment:
      POSTGRES_USER: offerengine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U offerengine
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    command: ["--save", ""]

  migrate:
    <<: *app
    command: migrate
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  web:
    <<: [*app, *service]
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 10s

  worker:
    <<: [*app, *service]
    command: rqworker

volumes:
  files:
  postgres:
