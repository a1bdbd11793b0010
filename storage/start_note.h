/* storage/start_note.h: keeps a log's start from falling back when the process is killed.
 *
 * Clients see a new start offset before a checkpoint has it. One that is told that its offset is
 * gone, and asks for the start after a kill, would otherwise read old records again. So an empty
 * file, "<offset>.next-start", bridges that time. It is never synced. */
#ifndef STORAGE_START_NOTE_H
#define STORAGE_START_NOTE_H

#include "storage/internal.h"

/* Call after moving the start and log_changed. Best effort. */
void start_note_write(struct log *log);

/* Call after a checkpoint: removes the note if it has become needless. */
void start_note_retire(struct log *log);

/* For recovery, once the end offset is known. Returns 1 if the folder has a note, or else 0. */
int start_note_recover(struct log *log, const struct fs_names *names, struct error *error);

#endif
