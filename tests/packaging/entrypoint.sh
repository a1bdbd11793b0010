#!/bin/sh
# The image's entry point, with the environments that compose files give the common Kafka images.
# It runs in a network of its own, as in a container, so the usual ports are free.
if [ "${1:-}" != inside ]; then
    exec unshare --map-root-user --net --mount "$0" inside
fi
. tests/packaging/common.sh
PATH=$(dirname "$KLAMM"):$PATH:/usr/sbin:/sbin
ip link set lo up
printf '127.0.0.1 localhost\n127.0.0.2 kafka broker\n' >hosts
mount --bind hosts /etc/hosts

# start VARIABLE...
start() {
    rm -rf klamm-data data
    env -i PATH="$PATH" "$@" "$checkout/packaging/docker/entrypoint" serve 2>log &
    broker=$!
    trap 'kill $broker; cat log; rm -rf "$scratch"' EXIT
    klamm wait ready --timeout 2m >/dev/null # The image's health check.
}

stop() {
    ! grep 'unknown broker setting' log || fail "a usual variable is unknown"
    kill $broker
    wait $broker
    trap 'rm -rf "$scratch"' EXIT
}

# try 'BOOTSTRAP=ADVERTISED...' VARIABLE...
try() {
    addresses=$1
    shift
    start "$@"
    for pair in $addresses; do
        expect_in "$(kcat -L -b "${pair%=*}")" " at ${pair#*=}"
        echo "$pair" | klamm produce test -b "${pair%=*}"
        expect_in "$(klamm consume test -e -g readers -b "${pair%=*}")" "$pair"
    done
    expect_in "$(curl -sSfL --noproxy '*' -H 'Accept: text/html' http://kafka:8081/)" '<title>klamm'
    stop
}

# can_log_in MECHANISM NAME:PASSWORD
can_log_in() {
    echo hello | klamm produce test --command-property sasl.mechanism="$1" --user "$2"
}

# cannot_log_in MECHANISM NAME:PASSWORD
cannot_log_in() {
    ! can_log_in "$@" 2>refusal || fail "$2 could log in"
    expect_in "$(cat refusal)" SASL_AUTHENTICATION_FAILED
}

# Apache's, with nothing set, and with two listeners.
try kafka:9092=localhost:9092
try 'localhost:9092=localhost:9092 broker:19092=broker:19092' \
    KAFKA_NODE_ID=1 KAFKA_PROCESS_ROLES=broker,controller \
    KAFKA_LISTENERS=CONTROLLER://:29093,PLAINTEXT_HOST://:9092,PLAINTEXT://:19092 \
    KAFKA_ADVERTISED_LISTENERS=PLAINTEXT_HOST://localhost:9092,PLAINTEXT://broker:19092 \
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT \
    KAFKA_CONTROLLER_QUORUM_VOTERS=1@broker:29093 KAFKA_CONTROLLER_LISTENER_NAMES=CONTROLLER \
    KAFKA_INTER_BROKER_LISTENER_NAME=PLAINTEXT CLUSTER_ID=4L6g3nShT-eMCtK--X86sw \
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1 KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS=0 \
    KAFKA_TRANSACTION_STATE_LOG_MIN_ISR=1 KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR=1 \
    KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR=1 KAFKA_LOG_DIRS="$scratch/data"

# Confluent's, with ZooKeeper and with KRaft.
confluent='KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://broker:29092,PLAINTEXT_HOST://localhost:9092
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1 KAFKA_JMX_PORT=9101 KAFKA_JMX_HOSTNAME=localhost'
# shellcheck disable=SC2086 # A word for each variable.
{
    try 'broker:9092=localhost:9092 broker:29092=broker:29092' $confluent \
        KAFKA_BROKER_ID=1 KAFKA_ZOOKEEPER_CONNECT=zookeeper:2181 \
        KAFKA_METRIC_REPORTERS=io.confluent.metrics.reporter.ConfluentMetricsReporter \
        KAFKA_CONFLUENT_LICENSE_TOPIC_REPLICATION_FACTOR=1 KAFKA_LOG4J_ROOT_LOGLEVEL=WARN
    try 'broker:9092=localhost:9092 broker:29092=broker:29092' $confluent \
        KAFKA_NODE_ID=1 KAFKA_PROCESS_ROLES=broker,controller CLUSTER_ID=MkU3OEVBNTcwNTJENDM2Qk \
        KAFKA_LISTENERS=PLAINTEXT://broker:29092,CONTROLLER://broker:29093,PLAINTEXT_HOST://0.0.0.0:9092 \
        KAFKA_CONTROLLER_QUORUM_VOTERS=1@broker:29093 KAFKA_CONTROLLER_LISTENER_NAMES=CONTROLLER
}

# Bitnami's, likewise.
try kafka:9092=127.0.0.2:9092 KAFKA_CFG_ZOOKEEPER_CONNECT=zookeeper:2181 ALLOW_PLAINTEXT_LISTENER=yes
try 'kafka:9092=127.0.0.2:9092 kafka:9094=localhost:9094' \
    KAFKA_CFG_NODE_ID=0 KAFKA_CFG_PROCESS_ROLES=controller,broker KAFKA_ENABLE_KRAFT=yes \
    KAFKA_CFG_LISTENERS=PLAINTEXT://:9092,CONTROLLER://:9093,EXTERNAL://:9094 \
    KAFKA_CFG_ADVERTISED_LISTENERS=PLAINTEXT://:9092,EXTERNAL://localhost:9094 \
    KAFKA_CFG_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,EXTERNAL:PLAINTEXT,PLAINTEXT:PLAINTEXT \
    KAFKA_CFG_CONTROLLER_QUORUM_VOTERS=0@kafka:9093 KAFKA_CFG_CONTROLLER_LISTENER_NAMES=CONTROLLER \
    KAFKA_KRAFT_CLUSTER_ID=abcdefghijklmnopqrstuv BITNAMI_DEBUG=true

# SASL: Bitnami's lists of users and its default user, and a JAAS line, which takes the default's place.
start KAFKA_CFG_LISTENERS=CLIENT://:9092,CONTROLLER://:9093 \
    KAFKA_CFG_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,CLIENT:SASL_PLAINTEXT \
    KAFKA_CFG_SASL_MECHANISM_INTER_BROKER_PROTOCOL=PLAIN KAFKA_CLIENT_LISTENER_NAME=CLIENT \
    KAFKA_CLIENT_USERS=ann,bob KAFKA_CLIENT_PASSWORDS='one,t\w:o'
can_log_in PLAIN ann:one
can_log_in SCRAM-SHA-512 'bob:t\w:o'
cannot_log_in PLAIN user:bitnami
stop

start KAFKA_CFG_LISTENERS=SASL_PLAINTEXT://:9092
can_log_in PLAIN user:bitnami
stop

for prefix in KAFKA KAFKA_CFG; do
    start "${prefix}_ADVERTISED_LISTENERS=HOST://localhost:9092" \
        "${prefix}_LISTENER_SECURITY_PROTOCOL_MAP=HOST:SASL_PLAINTEXT" "${prefix}_SASL_ENABLED_MECHANISMS=PLAIN" \
        "${prefix}_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG=org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=\"one\";"
    can_log_in PLAIN ann:one
    cannot_log_in PLAIN user:bitnami
    stop
done

# Users without a listener for them must not make the others ask for a login.
try kafka:9092=127.0.0.2:9092 KAFKA_CFG_LISTENERS=PLAINTEXT://:9092,CONTROLLER://:9093 \
    KAFKA_CFG_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:SASL_PLAINTEXT,PLAINTEXT:PLAINTEXT,UNUSED:SASL_SSL \
    KAFKA_CLIENT_USERS=ann KAFKA_CLIENT_PASSWORDS=one

expect_in "$(KAFKA_CFG_LISTENERS=SASL_PLAINTEXT://:9092 KAFKA_CLIENT_USERS=ann,bob \
    "$checkout/packaging/docker/entrypoint" version 2>&1)" 'differ in length'

# The compose example.
# shellcheck disable=SC2046 # A word for each variable.
try 'kafka:29092=kafka:29092 kafka:9092=localhost:9092' \
    $(sed -n 's/^ *- \(KAFKA_.*\)/\1/p' "$checkout/packaging/docker/compose.yaml")

# A bare root, as debootstrap makes it, has no hosts file.
: >hosts
start
echo hello | klamm produce test
stop
