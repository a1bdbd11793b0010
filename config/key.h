/* config/key.h: one row of a key table, and the reading and writing of its values.
 *
 * A row serves parsing, range checks, DescribeConfigs, AlterConfigs and the reference page. */
#ifndef CONFIG_KEY_H
#define CONFIG_KEY_H

#include "base/buffer.h"
#include "config/broker_config.h"

/* The numbers are those of DescribeConfigs. */
enum key_type {
    KEY_BOOLEAN = 1,
    KEY_STRING,
    KEY_INT,
    KEY_SHORT,
    KEY_LONG,
    KEY_DOUBLE,
    KEY_LIST,
    KEY_CLASS,
    KEY_PASSWORD,
};

enum key_flag {
    KEY_DYNAMIC = 1 << 0,      /* A broker key that can be changed while running. */
    KEY_UNLISTED = 1 << 1,     /* Described only where it is set. */
    KEY_LEGACY = 1 << 2,       /* Exists only under klamm.legacy.topic.configs. */
    KEY_INERT = 1 << 3,        /* Stored and reported, but without effect. */
    KEY_LOOSE = 1 << 4,        /* Its words ignore case and spaces. */
    KEY_SEGMENT_SIZE = 1 << 5, /* Its minimum is klamm.min.segment.bytes. */
};

enum { KEY_MAX_INHERITS = 3 };

/* A value that has passed its key's checks. Only the member for the key's type is set. */
struct key_value {
    struct str text; /* Always set: as it was written, less the spaces around it. */
    bool boolean;
    int64_t integer;
    double real;
    struct config_words words; /* A string has one. */
};

struct key {
    const char *name;
    enum key_type type;
    unsigned flags;
    const char *fallback; /* Text, so that defaults pass the same checks as input. NULL: none. */
    const char *help;

    /* Which values are allowed, beyond what the type demands. */
    bool bounded;
    int64_t min;
    int64_t max;
    const char *const *words; /* Ends in NULL. A word's index is its value in the member. */
    bool (*check)(const struct key_value *value, bool loose);
    const char *allowed; /* What `check` allows, in words. */

    /* Where the value goes: a member of the config struct, or a function that is given it. */
    bool has_member;
    size_t offset;
    void (*store)(void *config, const struct key_value *value);

    /* The broker keys that give a topic or group key its default. The first that is set wins. */
    const char *inherits[KEY_MAX_INHERITS];
    const char *alias_of; /* This key is only another name for that one. */
};

/* For the rows of the tables. Taking the type from the member means that a row cannot disagree
 * with the struct. An enum is compatible with `unsigned`, and is set by a word. */
#define KEY_MEMBER(config, member)                          \
    .has_member = true, .offset = offsetof(config, member), \
    .type = _Generic(((config *)0)->member, bool            \
                     : KEY_BOOLEAN, int32_t                 \
                     : KEY_INT, int64_t                     \
                     : KEY_LONG, double                     \
                     : KEY_DOUBLE, unsigned                 \
                     : KEY_STRING, struct config_words      \
                     : KEY_LIST)
#define KEY_BETWEEN(low, high) .bounded = true, .min = (low), .max = (high)
#define KEY_AT_LEAST(low) KEY_BETWEEN(low, INT64_MAX)
#define KEY_WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})

/* Returns 0, or -EINVAL with a message that has the key, the value and what is allowed. `value`
 * points into `text`. */
int key_parse(const struct key *key, struct str text, struct key_value *value, struct error *error);

/* Writes a parsed value to its place in `config`, if it has one. */
void key_store(const struct key *key, const struct key_value *value, void *config);

/* The value as Kafka reports it: "+05" is "5", and "a , b" is "a,b". */
struct str key_format(const struct key *key, const struct key_value *value, struct arena *arena);

/* Appends what the key allows, as in "a whole number of at least 1". */
void key_write_allowed(const struct key *key, struct buffer *out);

/* Takes the next item, trimmed, off a comma-separated list. A blank list has none. Start with
 * `rest` from key_list. */
struct str key_list(struct str text);
bool key_list_next(struct str *rest, struct str *item);

#endif
