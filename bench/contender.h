/* bench/contender.h: the servers that are measured, each a process on a loopback port. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "bench/machine.h"

enum contender_kind { KLAMM, KAFKA, FLOOR, KFAKE, MOCK, CONTENDER_COUNT };

extern const char *const contender_names[CONTENDER_COUNT];

struct contender {
    enum contender_kind kind;
    bool uses_tls;
    char *directory; /* Its own, for data and output. */
    int port;
    int http_port; /* klamm's. */
    pid_t pid;
    const char *open_files; /* A limit for klamm's descriptors, or NULL. */
};

/* Does all that comes before the first start, in a new folder under `parent`. */
struct contender contender_prepare(enum contender_kind kind, bool uses_tls, const char *parent);

/* Returns once its port accepts a connection. */
void contender_start(struct contender *contender);

/* Kills it, and removes its folder. */
void contender_remove(struct contender *contender);

/* "127.0.0.1:PORT", on the heap. */
char *contender_address(const struct contender *contender);

/* The class path of Kafka and its tools, on the heap. */
char *kafka_class_path(void);

/* A connection to a loopback port, or -1. */
int connect_loopback(int port);

/* What this program runs as when it is a contender itself. */
_Noreturn void floor_serve(int port, const char *directory);
_Noreturn void mock_serve(void);

#endif
