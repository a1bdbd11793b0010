/* broker/control/clients.c: ties connections to client ids, and adds up their figures. */
#include "broker/control/clients.h"

#include "broker/dispatch.h"
#include "protocol/messages/api_versions.h"

static struct str cut(struct str text)
{
    return str_slice(text, 0, MIN(text.size, CLIENTS_MAX_TEXT_BYTES));
}

uint64_t client_hash(struct str client_id)
{
    return hash_bytes(str_bytes(cut(client_id)), 0);
}

void clients_init(struct clients *clients, struct broker *broker)
{
    *clients = (struct clients){.broker = broker};
    list_init(&clients->idle);
    list_init(&clients->visitors);
    activity_init(&clients->activity, broker->runtime->scheduler);
}

static void forget_oldest(struct clients *clients)
{
    struct client_record *client = LIST_POP(&clients->idle, struct client_record, idle_link);
    ASSERT(client != NULL);
    clients->idle_count--;
    map_remove(&clients->by_id, str_bytes(client->id));
    timer_stop(&client->signs.absence);
    str_free(&client->signs.told_address);
    str_free(&client->software_name);
    str_free(&client->software_version);
    str_free(&client->id);
    free(client);
}

void clients_forget(struct clients *clients)
{
    activity_forget(&clients->activity);
    while (clients->idle_count > 0) {
        forget_oldest(clients);
    }
}

void clients_fini(struct clients *clients)
{
    ASSERT(list_is_empty(&clients->visitors));
    clients_forget(clients);
    map_fini(&clients->by_id);
}

static void detach(struct clients *clients, struct client_record *client)
{
    if (client != NULL && --client->connection_count == 0) {
        list_append(&clients->idle, &client->idle_link);
        if (++clients->idle_count > CLIENTS_MAX_IDLE) {
            forget_oldest(clients);
        }
    }
}

static struct client_record *attach(struct clients *clients, struct str id)
{
    struct client_record *client = map_get(&clients->by_id, str_bytes(id));
    if (client == NULL) {
        client = NEW(struct client_record);
        client->broker = clients->broker;
        client->id = str_clone(id);
        client->hash = client_hash(id);
        map_put(&clients->by_id, str_bytes(client->id), client);
    } else if (client->connection_count == 0) {
        list_remove(&client->idle_link);
        clients->idle_count--;
    }
    client->connection_count++;
    return client;
}

void clients_enter(struct clients *clients, struct visitor *visitor)
{
    visitor->id = ++clients->last_visitor_id;
    visitor->connected_ms = clock_wall_ms(clients->broker->runtime->clock);
    list_append(&clients->visitors, &visitor->link);
}

void clients_leave(struct clients *clients, struct visitor *visitor)
{
    detach(clients, visitor->client);
    str_free(&visitor->software_name);
    str_free(&visitor->software_version);
    list_remove(&visitor->link);
}

static void note_software(struct visitor *visitor, const struct api_versions_req *req)
{
    if (req->software_name.size > 0) {
        str_assign(&visitor->software_name, cut(req->software_name));
        str_assign(&visitor->software_version, cut(req->software_version));
        str_assign(&visitor->client->software_name, visitor->software_name);
        str_assign(&visitor->client->software_version, visitor->software_version);
    }
}

void clients_note_request(struct clients *clients, struct visitor *visitor, struct request *request)
{
    struct str id = cut(request->client_id);
    if (UNLIKELY(visitor->client == NULL || !str_equal(visitor->client->id, id))) {
        detach(clients, visitor->client);
        visitor->client = attach(clients, id);
    }
    if (UNLIKELY(request->api->schema->key == API_API_VERSIONS)) {
        note_software(visitor, request->req);
    }
    visitor->requests++;
    histogram_add(&visitor->client->figures.in_flight, ++visitor->in_flight);
    request->tally.connection_id = visitor->id;
    request->tally.client_hash = visitor->client->hash;
}

void clients_note_reply(struct clients *clients, struct visitor *visitor,
                        const struct request *request, int64_t now_ns)
{
    const struct request_tally *tally = &request->tally;
    struct client_record *client = visitor->client;
    struct client_figures *figures = &client->figures;

    visitor->in_flight--;
    int64_t service_ns = tally->service_ns > 0 ? tally->service_ns : now_ns - tally->started_ns;
    histogram_add(&figures->service_us, (service_ns + 500) / 1000);
    if (tally->flow.bytes > 0) {
        flow_add(tally->batches > 0 ? &figures->produced : &figures->fetched, tally->flow);
        figures->batches += tally->batches;
        figures->plain_bytes += tally->plain_bytes;
        client->first_flow_ns =
            client->last_flow_ns > 0 ? client->first_flow_ns : tally->started_ns;
        client->last_flow_ns = now_ns;
        activity_note(&clients->activity, now_ns);
    }
}

void client_figures_subtract(struct client_figures *figures, const struct client_figures *earlier)
{
    flow_add(&figures->produced,
             (struct flow){-earlier->produced.records, -earlier->produced.bytes});
    flow_add(&figures->fetched, (struct flow){-earlier->fetched.records, -earlier->fetched.bytes});
    figures->batches -= earlier->batches;
    figures->plain_bytes -= earlier->plain_bytes;
    histogram_subtract(&figures->in_flight, &earlier->in_flight);
    histogram_subtract(&figures->service_us, &earlier->service_us);
}
