/* Properties that hold for every described message in every version, on seeded random values. */
#include "protocol/catalog.h"
#include "protocol/field.h"
#include "tests/unit/protocol/fixture.h"
#include "tests/unit/protocol/samples.h"

enum { SEEDS = 8, MOST_ITEMS = 2, DAMAGED_COPIES = 20 };

TestSuite(round_trip, .fini = release_scratch);

struct trial {
    const struct message_layout *layout;
    int16_t version;
    unsigned seed;
    struct random random;
    void *message;
    struct bytes encoded;
};

#define TRIAL_FORMAT "%s v%d, seed %u"
#define TRIAL_ARGS(trial) (trial)->layout->name, (trial)->version, (trial)->seed

static void fill_struct(struct trial *trial, const struct struct_layout *layout, uint8_t *object);

static bool one_in(struct trial *trial, unsigned chances)
{
    return random_below(&trial->random, chances) == 0;
}

static void fill_bytes(struct trial *trial, uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        data[i] = (uint8_t)random_next(&trial->random);
    }
}

static void fill_value(struct trial *trial, const struct field *field, uint8_t *member)
{
    /* Sometimes long enough for a length of two bytes. */
    size_t size = random_below(&trial->random, one_in(trial, 30) ? 200 : 4);
    uint8_t *data = arena_take(&scratch, size);
    fill_bytes(trial, data, size);

    switch (field->type) {
    case FIELD_BOOL:
        MEMBER_STORE(bool, member, one_in(trial, 2));
        break;
    case FIELD_ERROR:
        MEMBER_STORE(enum kafka_error, member, (int)random_below(&trial->random, 100) - 1);
        break;
    case FIELD_STRING:
    case FIELD_BYTES:
    case FIELD_RECORDS:
        memset(member, 0, field_value_size(field));
        MEMBER_STORE(struct bytes, member, data, size);
        break;
    case FIELD_STRUCT:
        fill_struct(trial, field->layout, member);
        break;
    default:
        fill_bytes(trial, member, field_value_size(field));
    }
}

static void fill_field(struct trial *trial, const struct field *field, uint8_t *member)
{
    size_t size = field_value_size(field);
    bool is_null = field_may_be_null(field, trial->version) && one_in(trial, 4);

    if (field->is_array) {
        int32_t count = is_null ? 0 : (int32_t)random_below(&trial->random, MOST_ITEMS + 1);
        uint8_t *items = is_null ? NULL : arena_take(&scratch, (size_t)count * size);
        for (size_t i = 0; i < (size_t)count; i++) {
            fill_value(trial, field, items + i * size);
        }
        MEMBER_STORE(struct any_array, member, items, count);
    } else if (field_is_pointer(field)) {
        uint8_t *object = is_null ? NULL : arena_take(&scratch, size);
        if (object != NULL) {
            fill_value(trial, field, object);
        }
        MEMBER_STORE(void *, member, object);
    } else if (is_null) {
        memset(member, 0, size);
    } else {
        fill_value(trial, field, member);
    }
}

static void fill_struct(struct trial *trial, const struct struct_layout *layout, uint8_t *object)
{
    bool is_flexible = trial->version >= trial->layout->flexible_version;
    memcpy(object, layout->defaults, layout->size);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        bool is_sent = field->tag == FIELD_UNTAGGED || (is_flexible && one_in(trial, 2));
        if (field_is_in(field, trial->version) && is_sent) {
            fill_field(trial, field, object + field->offset);
        }
    }
}

static bool structs_match(const struct struct_layout *layout, const uint8_t *a, const uint8_t *b);

static bool values_match(const struct field *field, const uint8_t *a, const uint8_t *b)
{
    if (field->type == FIELD_STRUCT) {
        return structs_match(field->layout, a, b);
    }
    if (field->type == FIELD_STRING || field->type == FIELD_BYTES || field->type == FIELD_RECORDS) {
        struct bytes x = MEMBER_LOAD(struct bytes, a);
        struct bytes y = MEMBER_LOAD(struct bytes, b);
        return (x.data == NULL) == (y.data == NULL) && bytes_equal(x, y);
    }
    return memcmp(a, b, field_value_size(field)) == 0;
}

/* Any member, seen as an array. */
static struct any_array values_of(const struct field *field, const uint8_t *object)
{
    const uint8_t *member = object + field->offset;
    if (field->is_array) {
        return MEMBER_LOAD(struct any_array, member);
    }
    void *value = field_is_pointer(field) ? MEMBER_LOAD(void *, member) : (void *)member;
    return (struct any_array){value, value != NULL};
}

static bool structs_match(const struct struct_layout *layout, const uint8_t *a, const uint8_t *b)
{
    for (size_t f = 0; f < layout->field_count; f++) {
        const struct field *field = &layout->fields[f];
        struct any_array x = values_of(field, a);
        struct any_array y = values_of(field, b);
        if (x.items == NULL || y.items == NULL || x.count != y.count) {
            if (x.items != y.items || x.count != y.count) {
                return false;
            }
            continue;
        }
        for (size_t i = 0; i < (size_t)x.count; i++) {
            size_t at = i * field_value_size(field);
            if (!values_match(field, (uint8_t *)x.items + at, (uint8_t *)y.items + at)) {
                return false;
            }
        }
    }
    return true;
}

static void try_layout(const struct message_layout *layout, void (*check)(struct trial *))
{
    for (int16_t version = layout->min_version; version <= layout->max_version; version++) {
        for (unsigned seed = 1; seed <= SEEDS; seed++) {
            struct trial trial = {layout, version, seed, {seed}, message_new(layout, &scratch)};
            fill_struct(&trial, layout->root, trial.message);
            trial.encoded = encode(layout, version, trial.message);
            check(&trial);
            release_scratch();
        }
    }
}

static void try_every_message(void (*check)(struct trial *))
{
    static const struct message_layout *const samples[] = {
        &numbers_layout, &slices_layout, &nullables_layout, &evolving_layout,
        &tagged_layout,  &nested_layout, &batches_layout,   &lists_layout,
    };
    cr_assert(catalog_apis[0] != NULL && catalog_records[0] != NULL);

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        try_layout(samples[i], check);
    }
    for (size_t i = 0; catalog_apis[i] != NULL; i++) {
        try_layout(&catalog_apis[i]->request, check);
        try_layout(&catalog_apis[i]->response, check);
    }
    for (size_t i = 0; catalog_records[i] != NULL; i++) {
        try_layout(catalog_records[i], check);
    }
}

static int decode_trial(const struct trial *trial, struct bytes input, void **decoded)
{
    *decoded = arena_take(&scratch, trial->layout->root->size);
    return message_decode(trial->layout, trial->version, input, &scratch, *decoded, &failure);
}

static void check_round_trip(struct trial *trial)
{
    void *decoded;
    cr_assert_eq(decode_trial(trial, trial->encoded, &decoded), 0, "%s", failure.message);
    cr_assert(structs_match(trial->layout->root, trial->message, decoded), TRIAL_FORMAT,
              TRIAL_ARGS(trial));
}

Test(round_trip, decoding_gives_back_what_was_encoded)
{
    try_every_message(check_round_trip);
}

static void check_truncations(struct trial *trial)
{
    for (size_t size = 0; size < trial->encoded.size; size++) {
        /* On the heap and exact in size, so that ASan sees a read past the end. */
        uint8_t *cut = xmemdup(trial->encoded.data, size);
        void *decoded;
        if (decode_trial(trial, (struct bytes){cut, size}, &decoded) != -EBADMSG) {
            cr_assert_fail(TRIAL_FORMAT ": accepted %zu bytes", TRIAL_ARGS(trial), size);
        }
        free(cut);
    }
}

Test(round_trip, a_message_cut_at_any_byte_is_refused)
{
    try_every_message(check_truncations);
}

static void check_damage(struct trial *trial)
{
    size_t size = trial->encoded.size;
    for (int copy = 0; copy < DAMAGED_COPIES && size > 0; copy++) {
        uint8_t *damaged = xmemdup(trial->encoded.data, size);
        fill_bytes(trial, &damaged[random_below(&trial->random, size)], 1);

        struct trial accepted = *trial;
        int rc = decode_trial(trial, (struct bytes){damaged, size}, &accepted.message);
        if (rc == 0) {
            accepted.encoded = encode(trial->layout, trial->version, accepted.message);
            check_round_trip(&accepted);
        } else if (rc != -EBADMSG) {
            cr_assert_fail(TRIAL_FORMAT ": %s", TRIAL_ARGS(trial), failure.message);
        }
        free(damaged);
    }
}

Test(round_trip, a_damaged_message_is_refused_or_is_another_valid_one)
{
    try_every_message(check_damage);
}
