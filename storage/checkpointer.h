/* storage/checkpointer.h: decides when the logs that have changed get a checkpoint. */
#ifndef STORAGE_CHECKPOINTER_H
#define STORAGE_CHECKPOINTER_H

#include "storage/internal.h"

struct checkpointer *checkpointer_new(struct storage *storage);

/* No job may be running. */
void checkpointer_free(struct checkpointer *checkpointer);

/* Takes the log into the next periodic checkpoint. */
void checkpointer_enrol(struct log *log);

/* Gives it one as soon as the running job, if any, has finished. */
void checkpointer_hurry(struct log *log);

/* For closing: writes all that are due, on this thread. Returns the first failure. */
int checkpointer_write_all(struct checkpointer *checkpointer, struct error *error);

#endif
