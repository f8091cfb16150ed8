name: wellworn

services:
  neo4j:
    image: neo4j:2026.08.1
    restart: unless-stopped
    stop_grace_period: 1m
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - neo4j:/data
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in .env, to 8 or more characters without a slash}
      # The settings of graph/local/config.py, with _ for a dot and __ for an underscore.
      NEO4J_server_bolt_advertised__address: 127.0.0.1:7687
      NEO4J_server_memory_heap_max__size: ${WELLWORN_NEO4J_MEMORY:-1g}
      NEO4J_server_memory_pagecache_size: ${WELLWORN_NEO4J_MEMORY:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_http_x__forward_enabled: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://127.0.0.1:7687;
        frame-ancestors 'none'
      NEO4J_internal_dbms_bolt_netty__server__shutdown__quiet__period__duration: 0s
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_checkpoint_interval_time: 1m
      NEO4J_db_checkpoint_interval_tx: "10000"
      NEO4J_db_lock_acquisition_timeout: 2m
      NEO4J_db_transaction_timeout: 10m
    healthcheck:
      # HTTP is the last thing that Neo4j starts.
      test: ["CMD", "wget", "--no-proxy", "--quiet", "--output-document=/dev/null", "http://127.0.0.1:7474"]
      interval: 5s
      timeout: 5s
      start_period: 3m

  wellworn:
    build: .
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    depends_on:
      neo4j:
        condition: service_healthy
    ports:
      - "127.0.0.1:8470:8470"
    volumes:
      - wellworn:/data
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      WELLWORN_ADMIN_KEY: ${WELLWORN_ADMIN_KEY:-}
      WELLWORN_ALLOWED_ORIGINS: ${WELLWORN_ALLOWED_ORIGINS:-}
      WELLWORN_EMBEDDING_MODEL: ${WELLWORN_EMBEDDING_MODEL:-}
      WELLWORN_BROWSER_URL: http://127.0.0.1:7474/browser/
      WELLWORN_BROWSER_BOLT: bolt://127.0.0.1:7687

volumes:
  neo4j:
  wellworn:
