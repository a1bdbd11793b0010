/* storage/reaper.h: removes deleted files and folders, late and off the loop.
 *
 * Unlinking takes up to 300 ms for each gigabyte. */
#ifndef STORAGE_REAPER_H
#define STORAGE_REAPER_H

#include "base/list.h"
#include "storage/fs.h"

struct folder;
struct segment;
struct storage;

/* These take over the caller's reference, and release it after the delay. */
void reaper_release_segment_later(struct storage *storage, struct segment *segment,
                                  int64_t delay_ms);
void reaper_release_folder_later(struct storage *storage, struct folder *folder, int64_t delay_ms);

/* Ends every delay now. */
void reaper_hurry(struct storage *storage);

/* Removes files of a folder on a worker. Takes over `names`. */
void reaper_remove_files(struct folder *folder, struct fs_names names);

/* Removes a folder that was renamed for deletion, on a worker. */
void reaper_remove_folder(struct storage *storage, const char *path);

#endif
