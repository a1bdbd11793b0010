/* web/records/decoding.c: see decoding.h. */
#include "web/records/decoding.h"

#include "web/registry/study.h"

struct known_schema {
    int32_t id;
    struct schema *schema; /* NULL if it is of no use. */
};

void decoder_fini(struct decoder *decoder)
{
    MAP_FOR_EACH (&decoder->schemas, struct known_schema, known) {
        schema_free(known->schema);
        free(known);
    }
    map_fini(&decoder->schemas);
}

static struct schema *parse(struct decoder *decoder, const struct definition *definition)
{
    struct study *study = study_new(decoder->catalog, &definition->content, SCHEMA_IS_STORED);
    struct schema *schema = NULL;
    size_t size = study_text_bytes(study);
    struct error ignored;

    if (study->rc == 0 && decoder->parsed_bytes + size <= DECODER_MAX_SCHEMA_BYTES) {
        decoder->parsed_bytes += size;
        (void)schema_parse(study->source, SCHEMA_IS_STORED, &schema, &ignored);
    }
    study_free(study);
    return schema;
}

int32_t decoder_decode(struct decoder *decoder, struct bytes framed, struct buffer *out)
{
    const struct definition *definition;
    struct bytes payload;
    struct error ignored;
    int32_t id;

    if (decoder->catalog == NULL || !schema_unframe(framed, &id, &payload) ||
        (definition = catalog_definition(decoder->catalog, id)) == NULL) {
        return -1;
    }
    struct known_schema *known = map_get(&decoder->schemas, BYTES_OF(id));
    if (known == NULL) {
        known = NEW(struct known_schema);
        *known = (struct known_schema){id, parse(decoder, definition)};
        map_put(&decoder->schemas, BYTES_OF(known->id), known);
    }
    size_t budget_bytes = DECODER_MAX_JSON_BYTES - decoder->decoded_bytes;
    bool is_decoded = known->schema != NULL &&
                      schema_decode(known->schema, payload, &budget_bytes, out, &ignored) == 0;
    decoder->decoded_bytes = DECODER_MAX_JSON_BYTES - budget_bytes;
    return is_decoded ? id : -1;
}
