/* protocol/generator/description.h: one .msg file, parsed and checked. */
#ifndef PROTOCOL_GENERATOR_DESCRIPTION_H
#define PROTOCOL_GENERATOR_DESCRIPTION_H

#include "base/error.h"
#include "protocol/message.h"

enum {
    DESCRIPTION_MAX_FIELDS = 64,   /* In one struct. */
    DESCRIPTION_MAX_STRUCTS = 128, /* In one file, as are the next. */
    DESCRIPTION_MAX_RECORDS = 64,
};

struct version_range {
    int min;
    int max; /* VERSION_NEVER if open. */
};

/* One of the notation's own types. */
struct primitive {
    const char *word;
    const char *constant; /* Of enum field_type. */
    const char *c_type;
    const char *c_array; /* NULL if there are no arrays of it. */
    const char *c_empty; /* The initializer of an empty one; NULL if it cannot be null. */
    int64_t min;         /* The range of an integer; both 0 for anything else. */
    int64_t max;
};

extern const struct primitive primitives[FIELD_STRUCT];

struct described_field {
    const char *name;
    enum field_type type;
    const struct described_struct *target; /* Of a FIELD_STRUCT. */
    bool is_array;
    bool is_secret;
    bool starts_null;
    struct version_range versions;
    int nullable_version;
    int tag;
    int64_t initial; /* The default of a number or a bool. */
};

struct described_struct {
    const char *name; /* In C. */
    struct described_field fields[DESCRIPTION_MAX_FIELDS];
    int field_count;
    int depth; /* 1 if it holds no struct. */
    bool holds_records;
};

struct described_message {
    const struct described_struct *root;
    struct version_range versions;
    int flexible_version;
    int type;
    bool is_extensible;
};

struct description {
    const char *path;
    const char *stem; /* The file's name without folder and extension. */

    const struct described_struct *structs[DESCRIPTION_MAX_STRUCTS]; /* Each after its parts. */
    int struct_count;

    const char *api_name; /* NULL if the file has no API. */
    int api_key;
    struct described_message request;
    struct described_message response;

    struct described_message records[DESCRIPTION_MAX_RECORDS];
    int record_count;
};

/* Parses `text`, which was read from `path`. All that `description` points to lives in `arena`.
 * Returns 0, or -EINVAL with an error that starts with "PATH:LINE: ". */
int description_parse(const char *path, struct str text, struct arena *arena,
                      struct description *description, struct error *error);

#endif
