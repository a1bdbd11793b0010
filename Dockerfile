FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN make -j"$(nproc)" install-portable DESTDIR=/stage

FROM debian:12-slim
# OpenSSL is loaded only for TLS and SCRAM. The other images' data directories exist too, because
# compose files name them in KAFKA_LOG_DIRS.
RUN apt-get update && apt-get install -y --no-install-recommends libssl3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --no-create-home klamm \
    && install -d -o klamm -g root -m 775 /var/lib/klamm /var/lib/kafka /var/lib/kafka/data \
        /bitnami/kafka
COPY --from=build /stage/ /
COPY packaging/docker/entrypoint /usr/local/bin/klamm-entrypoint
USER 1000
WORKDIR /var/lib/klamm
EXPOSE 9092 8081
HEALTHCHECK --interval=2s --timeout=3s CMD ["klamm", "wait", "ready", "--timeout", "2s"]
ENTRYPOINT ["klamm-entrypoint"]
CMD ["serve"]
