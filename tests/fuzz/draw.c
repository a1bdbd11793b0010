#include "tests/fuzz/draw.h"

#include "config/catalog.h"
#include "protocol/codec.h"
#include "protocol/field.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/records/builder.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_ITEMS = 200 }; /* In all the arrays of a message. */

/* What a client would send, where that is not the field's default. The first match counts. */
static const struct usual {
    const char *field;
    const char *text;
    int64_t number;
    const char *parent;
} usuals[] = {
    {"acks", .number = -1},
    {"commit", .number = 1},
    {"group_id", "group"},
    {"group_ids", "group"},
    {"key", "group"},
    {"keys", "group", .parent = ""},
    {"max_bytes", .number = 1 << 20},
    {"max_wait_ms", .number = 500},
    {"min_bytes", .number = 1},
    {"name", "range", .parent = "protocols"},
    {"name", "retention.ms", .parent = "configs"},
    {"name", "a"},
    {"names", "b"},
    {"partition_count", .number = 3},
    {"partition_limit", .number = 100},
    {"protocol_name", "range"},
    {"protocol_type", "consumer"},
    {"rebalance_timeout_ms", .number = 5000},
    {"replica_id", .number = -1},
    {"replicas", .number = 1},
    {"replication_factor", .number = 1},
    {"session_timeout_ms", .number = 10000},
    {"software_name", "fuzz"},
    {"software_version", "1"},
    {"timeout_ms", .number = 5000},
    {"topic_names", "a"},
    {"topics", "a"},
    {"transactional_id", "txn"},
    {"transactional_ids", "txn"},
    {"type", .number = 2},
    {"value", "1000"},
};

/* The fields whose values a client learns from responses. */
static const char *const learnt[] = {"generation",  "id",         "member_epoch",  "member_id",
                                     "producer_id", "session_id", "producer_epoch"};

static const char *const words[] = {
    "",
    "a",
    "b",
    "c",
    "group",
    "other",
    "txn",
    "range",
    "uniform",
    "consumer",
    "connect",
    "a|b",
    ".*",
    "(a*)*b",
    "..",
    "a/b",
    "0",
    "1",
    "2",
    "-1",
    "1024",
    "0.5",
    "true",
    "compact",
    "delete",
    "zstd",
    "gzip",
    "LogAppendTime",
    "Stable",
    "Ongoing",
    "classic",
    "compact,delete",
    "9223372036854775807",
    "__consumer_offsets",
    "__transaction_state",
    "__cluster_metadata",
};

static const int64_t edges[] = {INT8_MAX,  INT8_MIN,  INT16_MAX,     INT16_MAX - 1,
                                INT16_MIN, INT32_MAX, INT32_MAX - 1, INT32_MIN,
                                INT64_MAX, INT64_MIN, INT64_MAX - 1, 1000000};

/* Where a field stands: "" is the parent at the top. */
struct place {
    const struct field *field;
    const char *parent;
    int16_t version;
};

void drawer_fini(struct drawer *drawer)
{
    map_fini(&drawer->heard);
    codecs_fini(&drawer->codecs);
}

static const struct usual *find_usual(struct place place)
{
    for (const struct usual *usual = usuals; usual < usuals + COUNT_OF(usuals); usual++) {
        if (strcmp(usual->field, place.field->name) == 0 &&
            (usual->parent == NULL || strcmp(usual->parent, place.parent) == 0)) {
            return usual;
        }
    }
    return NULL;
}

static int64_t load_number(enum field_type type, const void *member)
{
    switch (type) {
    case FIELD_BOOL:
    case FIELD_I8:
        return MEMBER_LOAD(int8_t, member);
    case FIELD_I16:
    case FIELD_U16:
        return MEMBER_LOAD(int16_t, member);
    case FIELD_I32:
    case FIELD_ERROR:
        return MEMBER_LOAD(int32_t, member);
    default:
        return MEMBER_LOAD(int64_t, member);
    }
}

static void store_number(enum field_type type, void *member, int64_t number)
{
    switch (type) {
    case FIELD_BOOL:
        MEMBER_STORE(bool, member, number != 0);
        break;
    case FIELD_I8:
        MEMBER_STORE(int8_t, member, (int8_t)number);
        break;
    case FIELD_I16:
    case FIELD_U16:
        MEMBER_STORE(int16_t, member, (int16_t)number);
        break;
    case FIELD_ERROR:
        MEMBER_STORE(int32_t, member, (int16_t)number);
        break;
    case FIELD_I32:
        MEMBER_STORE(int32_t, member, (int32_t)number);
        break;
    default:
        MEMBER_STORE(int64_t, member, number);
    }
}

static int64_t vary_number(struct drawer *drawer, int64_t usual)
{
    uint8_t choice = take_byte(&drawer->choices);
    uint8_t detail = choice / 4;
    switch (choice % 4) {
    case 0:
        return saturating_add(usual, detail % 8);
    case 1:
        return saturating_subtract(usual, 1 + detail % 4);
    case 2:
        return detail % 40 - 6;
    default:
        return edges[detail % COUNT_OF(edges)];
    }
}

static struct str draw_config_key(struct drawer *drawer)
{
    enum key_scope scope = take_byte(&drawer->choices) % (SCOPE_BROKER + 1);
    struct catalog_cursor cursor = {0};
    struct key key;
    struct str name = STR("");
    for (int left = take_byte(&drawer->choices);
         left >= 0 && catalog_next(NULL, scope, &cursor, &key); left--) {
        name = arena_copy_str(drawer->arena, str_from(key.name));
    }
    return name;
}

static struct str vary_text(struct drawer *drawer, struct str usual)
{
    uint8_t choice = take_byte(&drawer->choices);
    uint8_t detail = choice / 4;
    switch (choice % 4) {
    case 0:
        return detail % 2 == 0 ? usual : STR_NULL;
    case 1:
        return str_from(words[detail % COUNT_OF(words)]);
    case 2:
        return draw_config_key(drawer);
    default:
        if (detail >= 60) {
            size_t size = detail == 63 ? INT16_MAX : 249 + detail % 2;
            return (struct str){memset(arena_take(drawer->arena, size), 'x', size), size};
        }
        return arena_copy_str(drawer->arena, bytes_str(take_bytes(&drawer->choices, detail)));
    }
}

static int64_t heard_number(const struct drawer *drawer, const char *name, enum field_type type)
{
    const void *member = map_get(&drawer->heard, str_bytes(str_from(name)));
    return member != NULL ? load_number(type, member) : -1;
}

void draw_batch(struct drawer *drawer, int64_t base_offset, struct buffer *out)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.base_offset = base_offset;
    options.compression.codec = take_byte(&drawer->choices) % CODEC_COUNT;
    options.producer.id = vary_number(drawer, heard_number(drawer, "producer_id", FIELD_I64));
    if (options.producer.id >= 0) {
        int64_t epoch = heard_number(drawer, "producer_epoch", FIELD_I16);
        options.producer.epoch = (int16_t)vary_number(drawer, epoch);
        options.producer.base_sequence = (int32_t)vary_number(drawer, drawer->next_sequence);
        options.flags = take_byte(&drawer->choices) % 2 == 0 ? BATCH_TRANSACTIONAL : 0;
    }

    struct batch_builder builder;
    batch_builder_init(&builder, out, options);
    int count = 1 + take_byte(&drawer->choices) % 4;
    for (int i = 0; i < count; i++) {
        struct str key = vary_text(drawer, STR("key"));
        struct str value = vary_text(drawer, STR("a value that repeats, repeats and repeats"));
        batch_builder_add(&builder, vary_number(drawer, drawer->now_ms), str_bytes(key),
                          str_bytes(value));
    }
    batch_builder_finish(&builder, &drawer->codecs);
    drawer->next_sequence += options.producer.id >= 0 ? count : 0;
}

/* The contents of a `bytes` or `records` field. */
static struct bytes draw_payload(struct drawer *drawer, const struct field *field)
{
    struct buffer payload = {0};
    if (field->type == FIELD_RECORDS) {
        draw_batch(drawer, 0, &payload);
    } else if (strcmp(field->name, "user_data") != 0) {
        const struct message_layout *layout = strcmp(field->name, "assignment") == 0
                                                  ? &consumer_assignment_layout
                                                  : &consumer_subscription_layout;
        int16_t version = take_byte(&drawer->choices) % (layout->max_version + 1);
        message_encode_prefixed(layout, version, draw_message(drawer, layout, version), &payload);
    }
    struct str usual = arena_copy_str(drawer->arena, buffer_str(&payload));
    buffer_fini(&payload);
    return str_bytes(vary_text(drawer, usual));
}

static void draw_struct(struct drawer *drawer, const struct struct_layout *layout, const char *name,
                        int16_t version, uint8_t *object);

/* `member` holds the default. */
static void draw_value(struct drawer *drawer, struct place place, uint8_t *member)
{
    const struct field *field = place.field;
    const struct usual *usual = find_usual(place);
    const void *heard = map_get(&drawer->heard, str_bytes(str_from(field->name)));
    bool is_topic_id = field->type == FIELD_UUID;
    if (heard != NULL && (is_topic_id || strcmp(field->name, "id") != 0)) {
        memcpy(member, heard, field_value_size(field));
    }

    switch (field->type) {
    case FIELD_STRUCT:
        draw_struct(drawer, field->layout, field->name, place.version, member);
        break;
    case FIELD_UUID:
        member[0] ^= take_byte(&drawer->choices);
        break;
    case FIELD_STRING: {
        struct str text = usual != NULL ? str_from(usual->text) : MEMBER_LOAD(struct str, member);
        text = vary_text(drawer, text);
        memcpy(member, &text, sizeof text);
        break;
    }
    case FIELD_BYTES: {
        struct bytes payload = draw_payload(drawer, field);
        memcpy(member, &payload, sizeof payload);
        break;
    }
    case FIELD_RECORDS: {
        struct records records = records_in_memory(draw_payload(drawer, field));
        memcpy(member, &records, sizeof records);
        break;
    }
    default: {
        int64_t number = usual != NULL ? usual->number : load_number(field->type, member);
        store_number(field->type, member, vary_number(drawer, number));
    }
    }
}

static void draw_array(struct drawer *drawer, struct place place, uint8_t *member)
{
    static const int32_t counts[] = {1, 0, -1, 2, 3, 20};
    const struct field *field = place.field;
    int32_t count = TAKE_ONE_OF(&drawer->choices, counts);
    count = MIN(count, drawer->items_left);

    struct any_array array = {0};
    if (count >= 0) {
        drawer->items_left -= count;
        size_t size = field_value_size(field);
        array = (struct any_array){arena_alloc(drawer->arena, (size_t)count, size), count};
        for (int32_t i = 0; i < count; i++) {
            draw_value(drawer, place, (uint8_t *)array.items + (size_t)i * size);
        }
    }
    memcpy(member, &array, sizeof array);
}

static void draw_struct(struct drawer *drawer, const struct struct_layout *layout, const char *name,
                        int16_t version, uint8_t *object)
{
    memcpy(object, layout->defaults, layout->size);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        struct place place = {field, name, version};
        uint8_t *member = object + field->offset;
        if (!field_is_in(field, version)) {
            continue;
        }
        if (field->is_array) {
            draw_array(drawer, place, member);
        } else if (!field_is_pointer(field)) {
            draw_value(drawer, place, member);
        } else if (take_byte(&drawer->choices) % 2 != 0) {
            uint8_t *target = arena_take(drawer->arena, field->layout->size);
            draw_value(drawer, place, target);
            MEMBER_STORE(void *, member, target);
        }
    }
}

void *draw_message(struct drawer *drawer, const struct message_layout *layout, int16_t version)
{
    if (!layout->is_extensible) { /* Those are drawn inside another message. */
        drawer->items_left = MAX_ITEMS;
    }
    void *message = message_new(layout, drawer->arena);
    draw_struct(drawer, layout->root, "", version, message);
    return message;
}

static bool is_worth_noting(const struct field *field, const uint8_t *member,
                            const uint8_t *initial)
{
    bool is_learnt = false;
    for (size_t i = 0; i < COUNT_OF(learnt); i++) {
        is_learnt = is_learnt || strcmp(field->name, learnt[i]) == 0;
    }
    if (!is_learnt || field->is_array) {
        return false;
    }
    if (field->type == FIELD_STRING) {
        return MEMBER_LOAD(struct str, member).size > 0;
    }
    if (strcmp(field->name, "id") == 0) {
        return field->type == FIELD_UUID && memcmp(member, initial, sizeof(struct uuid)) != 0;
    }
    return load_number(field->type, member) >= 0;
}

static void hear_struct(struct drawer *drawer, const struct struct_layout *layout,
                        const uint8_t *object)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        const uint8_t *member = object + field->offset;
        if (is_worth_noting(field, member, (const uint8_t *)layout->defaults + field->offset)) {
            map_put(&drawer->heard, str_bytes(str_from(field->name)), (void *)member);
        } else if (field->type == FIELD_STRUCT && field->is_array) {
            struct any_array array = MEMBER_LOAD(struct any_array, member);
            if (array.count > 0) {
                hear_struct(drawer, field->layout, array.items);
            }
        }
    }
}

void drawer_hear(struct drawer *drawer, const struct message_layout *layout, const void *response)
{
    hear_struct(drawer, layout->root, response);
}
