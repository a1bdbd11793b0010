/* storage/sync.h: syncs a log when its settings or its waiters ask for that. */
#ifndef STORAGE_SYNC_H
#define STORAGE_SYNC_H

#include "storage/internal.h"

void sync_init(struct log *log);

/* Call after a commit or a change of the config: applies flush.messages and flush.ms. */
void sync_schedule(struct log *log);

/* Starts no more syncs, and fails the waiters that no running job has taken. */
void sync_abandon(struct log *log, int rc);

#endif
