/* web/web.c: opens the HTTP port, and ties its connections to the routes. */
#include "web/web.h"

#include "broker/control/control.h"
#include "broker/net/address.h"
#include "broker/net/listener.h"
#include "web/connection.h"
#include "web/routes.h"

enum { BACKLOG = 512 };

struct web {
    struct site site;
    struct http_connections connections;
    struct listener *listener;
    char *url;
};

static void on_accept(void *context, int socket)
{
    struct web *web = context;
    http_connections_add(&web->connections, socket);
}

static int listen_on(struct web *web, uv_loop_t *loop, const struct http_config *http,
                     struct error *error)
{
    const struct listener_options options = {
        .host = http->host.data,
        .port = (uint16_t)http->port,
        .backlog = BACKLOG,
        .logger = web->site.runtime->logger,
        .accept = on_accept,
        .context = web,
    };
    int rc = listener_open(loop, &options, &web->listener, error);
    return rc < 0 ? rc : listener_start(web->listener, error);
}

static char *url_of(struct str host, uint16_t port, bool has_tls)
{
    bool is_everywhere = host.size == 0 || str_is(host, "0.0.0.0") || str_is(host, "::");
    char *address = address_join(is_everywhere ? "localhost" : host.data, port);
    char *url = xformat("%s://%s", has_tls ? "https" : "http", address);
    free(address);
    return url;
}

int web_open(uv_loop_t *loop, struct server *server, struct web **web, struct error *error)
{
    struct broker *broker = server_broker(server);
    const struct http_config *http = &broker->config->http;
    *web = NULL;
    if (!http->is_enabled) {
        return 0;
    }

    struct web *opened = NEW(struct web);
    site_init(&opened->site, broker, server, all_routes);
    http_connections_init(&opened->connections, loop, &opened->site);

    int rc = listen_on(opened, loop, http, error);
    if (rc == 0) {
        opened->url = url_of(http->host, listener_port(opened->listener), broker->config->secure);
        *web = opened;
        snapshots_keep_start(&broker->control->snapshots);
        return 0;
    }
    web_close(opened);
    if (rc == -EADDRINUSE && http->is_default) {
        logger_warn(broker->runtime->logger,
                    "serving Kafka without HTTP: port %d is taken; choose another with --http",
                    http->port);
        return 0;
    }
    struct error cause = *error;
    return error_set(error, rc, "%s; choose another address with --http, or --http off",
                     cause.message);
}

void web_close(struct web *web)
{
    if (web != NULL) {
        listener_close(web->listener);
        http_connections_close(&web->connections);
        site_fini(&web->site);
        free(web->url);
        free(web);
    }
}

const char *web_url(const struct web *web)
{
    return web != NULL ? web->url : NULL;
}
