/* web/registry/shipment.c: writes a piece of the list each time that the last has left. */
#include "web/registry/shipment.h"

#include "web/registry/requests.h"

enum { PIECE_BYTES = 256 * 1024 };

struct shipped {
    struct version_entry entry;
    struct definition *definition; /* Held. */
};

struct shipment {
    struct arena *arena;
    VEC(struct shipped) items;
    size_t written_count;
};

static void shipment_fini(void *object)
{
    struct shipment *shipment = object;
    for (size_t i = 0; i < shipment->items.count; i++) {
        definition_release(shipment->items.items[i].definition);
    }
    VEC_FINI(&shipment->items);
}

struct shipment *shipment_new(struct exchange *exchange)
{
    struct shipment *shipment = ARENA_NEW(exchange->arena, struct shipment);
    shipment->arena = exchange->arena;
    exchange_defer(exchange, shipment_fini, shipment);
    return shipment;
}

void shipment_add(struct shipment *shipment, const struct version *version)
{
    struct shipped shipped = {entry_of(version), version->definition};
    shipped.entry.subject = arena_copy_str(shipment->arena, shipped.entry.subject);
    shipped.definition->holds++;
    VEC_PUSH(&shipment->items, shipped);
}

/* Returns whether it was the last. */
static bool write_piece(struct shipment *shipment, struct json *json)
{
    while (shipment->written_count < shipment->items.count) {
        if (json->out->size >= PIECE_BYTES) {
            return false;
        }
        json_begin_object(json, NULL);
        entry_write(json, &shipment->items.items[shipment->written_count++].entry, STR_NULL);
        json_end_object(json);
    }
    json_end_array(json);
    return true;
}

static void stop(struct exchange *exchange)
{
    exchange->on_gone = exchange->on_drained = NULL;
    exchange_release(exchange);
}

/* After HEAD there is never room. */
static void on_drained(struct exchange *exchange)
{
    bool has_ended = !exchange_has_room(exchange) || write_piece(exchange->state, &exchange->json);
    exchange_send(exchange, BYTES_NULL);
    if (has_ended) {
        stop(exchange);
    }
}

void shipment_send(struct exchange *exchange)
{
    if (write_piece(exchange->state, &exchange->json)) {
        exchange_reply_json(exchange, 200);
        return;
    }
    exchange_stream(exchange, 200, exchange->json_type);
    exchange_send(exchange, BYTES_NULL);
    exchange->on_gone = stop;
    exchange->on_drained = on_drained;
    exchange_hold(exchange);
}
