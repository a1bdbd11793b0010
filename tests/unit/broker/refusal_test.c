/* Every API can report an error in place of an answer, as faults and ACLs need. */
#include "protocol/field.h"
#include "protocol/mentions.h"
#include "tests/unit/broker/fixture.h"

TestSuite(refusal, .fini = stop);

/* Gives every array one item. NOLINTNEXTLINE(misc-no-recursion): as deep as the description. */
static void fill(const struct struct_layout *layout, uint8_t *object)
{
    static const struct uuid zeros;
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        if (!field->is_array) {
            continue;
        }
        bool is_struct = field->type == FIELD_STRUCT;
        void *item = message_items(&t->arena, 1, is_struct ? field->layout->defaults : &zeros,
                                   field_value_size(field));
        MEMBER_STORE(struct any_array, object + field->offset, item, 1);
        if (is_struct) {
            fill(field->layout, item);
        }
    }
}

static void note_error(void *context, const struct mention *mention)
{
    *(bool *)context |= mention->error != NULL && *mention->error == KAFKA_REQUEST_TIMED_OUT;
}

static void ignore_completion(struct request *request)
{
    (void)request;
}

static bool reports_error(const struct served_api *api, int16_t version)
{
    struct request *request = request_new(t->broker, &(struct origin){t->broker->nodes.items});
    void *req = message_new(&api->schema->request, request->arena);
    fill(api->schema->request.root, req);
    request->api = api;
    request->version = version;
    request->req = req;
    request->refusal = KAFKA_REQUEST_TIMED_OUT;
    request->on_complete = ignore_completion;
    dispatch(request);
    cr_assert(request_is_complete(request));

    bool is_reported = false;
    message_visit(&api->schema->response, version, request->resp, note_error, &is_reported);
    request_free(request);
    return is_reported;
}

Test(refusal, every_version_of_every_api_shows_the_error_and_changes_nothing)
{
    start("dev");
    for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
        for (int16_t version = api->old_version; version <= api->max_version; version++) {
            /* Kafka too answers with an empty list, in the versions that have no error of their
             * own. */
            bool is_mute = api->schema->key == API_DESCRIBE_LOG_DIRS && version < 3;
            cr_expect_eq(reports_error(api, version), !is_mute, "%s v%d", api->schema->name,
                         version);
        }
    }
    assert_number(t->broker->store->cluster->topics.count, 0);
}
