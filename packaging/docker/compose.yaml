# docker compose -f packaging/docker/compose.yaml up
#
# Clients on the host use localhost:9092, and those in other services kafka:29092. The console, the
# schema registry and the control API are on http://localhost:8081.
services:
  kafka:
    build: ../..
    image: klamm
    ports:
      - 127.0.0.1:9092:9092
      - 127.0.0.1:8081:8081
    environment:
      - KAFKA_ADVERTISED_LISTENERS=INTERNAL://kafka:29092,HOST://localhost:9092
      - KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=INTERNAL:PLAINTEXT,HOST:PLAINTEXT
      - KAFKA_CREATE_TOPICS=orders:3:1
    volumes:
      - data:/var/lib/klamm
    healthcheck:
      test: [CMD, klamm, wait, ready, --timeout, 2s]
      interval: 2s

  # Stands for your application.
  reader:
    image: klamm
    command: [consume, orders, --from-beginning, --bootstrap-server, "kafka:29092"]
    healthcheck:
      disable: true
    depends_on:
      kafka:
        condition: service_healthy

volumes:
  data:
