/* The codec, on requests, responses and stored records. The first byte says which of them follows.
 * Whatever decodes must encode to bytes that decode to the same. */
#include "protocol/catalog.h"
#include "protocol/field.h"
#include "protocol/header.h"
#include "tests/fuzz/draw.h"
#include "tests/fuzz/fuzz.h"

enum kind { REQUEST, RESPONSE, RECORD, KIND_COUNT };

static const struct api *find_api(int key)
{
    const struct api *const *api = catalog_apis;
    while (*api != NULL && (*api)->key != key) {
        api++;
    }
    return *api;
}

static const struct message_layout *find_record(size_t index)
{
    const struct message_layout *const *layout = catalog_records;
    for (; *layout != NULL && index > 0; index--) {
        layout++;
    }
    return *layout;
}

static void check_round_trip(const struct message_layout *layout, int16_t version,
                             const void *message, struct arena *arena)
{
    struct error error;
    struct buffer first = {0};
    struct buffer second = {0};
    void *again = message_new(layout, arena);
    ASSERT(message_encode(layout, version, message, &first, NULL));
    ASSERT(message_decode(layout, version, buffer_bytes(&first), arena, again, &error) == 0);
    ASSERT(message_encode(layout, version, again, &second, NULL));
    ASSERT(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
    buffer_fini(&first);
    buffer_fini(&second);
}

static void decode(const struct message_layout *layout, int16_t version, struct bytes body,
                   struct arena *arena)
{
    struct error error = {0};
    void *message = message_new(layout, arena);
    if (message_decode(layout, version, body, arena, message, &error) == 0) {
        check_round_trip(layout, version, message, arena);
    } else {
        ASSERT(error.message[0] != '\0');
    }
}

static void decode_request(struct bytes frame, struct arena *arena)
{
    struct error error;
    struct request_header header;
    if (request_header_decode(&frame, &header, &error) < 0) {
        return;
    }
    const struct api *api = find_api(header.key);
    if (api != NULL && request_header_finish(&frame, api, header.version, &error) == 0) {
        decode(&api->request, header.version, frame, arena);
    }
}

static void decode_response(struct bytes input, struct arena *arena)
{
    struct error error;
    int32_t correlation_id;
    const struct api *api = find_api(take_byte(&input));
    int16_t version = take_byte(&input);
    if (api != NULL && response_header_decode(&input, api, version, &correlation_id, &error) == 0) {
        decode(&api->response, version, input, arena);
    }
}

static void decode_record(struct bytes input, struct arena *arena)
{
    struct error error;
    const struct message_layout *layout = find_record(take_byte(&input));
    if (layout == NULL) {
        return;
    }
    void *message = message_new(layout, arena);
    if (message_decode_prefixed(layout, input, arena, message, &error) == 0) {
        check_round_trip(layout, layout->max_version, message, arena);
    }
}

void fuzz_one(struct bytes input)
{
    static void (*const decoders[KIND_COUNT])(struct bytes, struct arena *) = {
        [REQUEST] = decode_request, [RESPONSE] = decode_response, [RECORD] = decode_record};
    struct arena arena = {0};
    enum kind kind = take_byte(&input) % KIND_COUNT;
    decoders[kind](input, &arena);
    arena_fini(&arena);
}

static void seed_frame(struct buffer *seed, struct buffer *frame)
{
    buffer_append(seed, frame->data + FRAME_SIZE_BYTES, frame->size - FRAME_SIZE_BYTES);
    buffer_fini(frame);
    fuzz_seed(seed);
}

void fuzz_write_seeds(void)
{
    struct arena arena = {0};
    struct drawer drawer = {.arena = &arena};
    struct buffer seed = {0};
    struct buffer frame = {0};

    for (const struct api *const *each = catalog_apis; *each != NULL; each++) {
        const struct api *api = *each;
        for (int16_t version = api->min_version; version <= api->max_version; version++) {
            put_byte(&seed, REQUEST);
            request_frame_encode(api, version, 1, STR("fuzz"),
                                 draw_message(&drawer, &api->request, version), &frame);
            seed_frame(&seed, &frame);

            put_byte(&seed, RESPONSE);
            put_byte(&seed, (unsigned)api->key);
            put_byte(&seed, (unsigned)version);
            response_frame_encode(api, version, 1, draw_message(&drawer, &api->response, version),
                                  &frame, NULL);
            seed_frame(&seed, &frame);
        }
    }

    for (unsigned i = 0; catalog_records[i] != NULL; i++) {
        const struct message_layout *layout = catalog_records[i];
        put_byte(&seed, RECORD);
        put_byte(&seed, i);
        message_encode_prefixed(layout, layout->max_version,
                                draw_message(&drawer, layout, layout->max_version), &seed);
        fuzz_seed(&seed);
    }
    drawer_fini(&drawer);
    arena_fini(&arena);
}
