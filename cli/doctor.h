/* cli/doctor.h: judges whether a host's settings would slow a broker. */
#ifndef CLI_DOCTOR_H
#define CLI_DOCTOR_H

#include "base/arena.h"
#include "base/vec.h"

enum verdict { VERDICT_OK, VERDICT_WARN, VERDICT_UNKNOWN };

struct finding {
    const char *name;
    const char *value; /* NULL if it could not be read. */
    enum verdict verdict;
    const char *advice; /* With VERDICT_WARN. */
};

struct findings VEC_OF(struct finding);

/* What a host says of itself. A number that it would not give is -1. */
struct host_facts {
    const char *sysctl_dir; /* As /proc/sys. */
    int64_t open_file_limit;
    int64_t free_bytes;
    int64_t file_system_type; /* As statfs gives it. */
};

/* Only reads. The texts live in `arena`; release the list with VEC_FINI. */
struct findings doctor_examine(const struct host_facts *facts, struct arena *arena);

#endif
