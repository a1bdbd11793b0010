/* storage/segment_name.h: what the files of a segment are called. */
#ifndef STORAGE_SEGMENT_NAME_H
#define STORAGE_SEGMENT_NAME_H

#include "storage/summary.h"

/* The indexes have the values of enum index_kind. */
enum segment_file {
    SEGMENT_OFFSETS = INDEX_OFFSETS,
    SEGMENT_TIMES = INDEX_TIMES,
    SEGMENT_ABORTED = INDEX_ABORTED,
    SEGMENT_LOG,
    SEGMENT_FILE_COUNT,
};

/* Which name a file has. */
enum segment_place {
    PLACE_LIVE,    /* <base>.log */
    PLACE_DRAFT,   /* <base>.<generation>.log.cleaned, until a checkpoint lists it. */
    PLACE_DELETED, /* <base>.<generation>.log.deleted */
    PLACE_COUNT,
};

/* No log gets this far, so a file that claims more is not ours, and counting on cannot overflow. */
#define SEGMENT_MAX_GENERATION (INT64_MAX / 2)

struct segment_name {
    int64_t base_offset;
    int64_t generation; /* 0 in a live name. */
    enum segment_file file;
    enum segment_place place;
};

struct segment_name_text {
    char text[64];
};

struct segment_name_text segment_name_format(struct segment_name name);
bool segment_name_parse(const char *text, struct segment_name *name);

#endif
