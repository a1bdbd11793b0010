/* broker/security/secure.c: makes the authority, the certificate and the clients' settings.
 *
 * These files are for other programs and need modes, so they bypass the file-system seam. */
#include "broker/security/secure.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "config/jaas.h"
#include "config/properties.h"
#include "protocol/security/certificate.h"
#include "protocol/security/secret.h"

enum {
    AUTHORITY_DAYS = 20 * 365,
    SERVER_DAYS = 397, /* The most that every browser takes. */
    PASSWORD_LENGTH = 26,
};

/* Consumes `contents`. Nobody sees a part of the file, or can open it at any time but its owner. */
static int write_private(const struct secure_files *files, const char *name,
                         struct buffer *contents, struct error *error)
{
    char *path = xformat("%s/%s", files->folder, name);
    char *draft = xformat("%s.draft", path);

    (void)unlink(draft);
    errno = ENOSPC; /* What a short write means. */
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int rc = file >= 0 && write(file, contents->data, contents->size) == (ssize_t)contents->size &&
                     rename(draft, path) == 0
                 ? 0
                 : error_system(error, -errno, "writing %s", path);
    if (file >= 0) {
        (void)close(file);
    }
    free(draft);
    free(path);
    buffer_fini(contents);
    return rc;
}

static int write_pem(const struct secure_files *files, const char *name, EVP_PKEY *key,
                     const struct keystore *store, struct error *error)
{
    struct buffer pem = {0};
    keystore_write_pem(key, store->certificates.items[0], &pem);
    return write_private(files, name, &pem, error);
}

static int open_authority(const struct secure_files *files, struct keystore *authority,
                          struct error *error)
{
    char *path = xformat("%s/ca-key.pem", files->folder);
    struct stat status;
    int rc;

    if (stat(path, &status) == 0 && status.st_size > 0) { /* A power cut can leave it empty. */
        rc = keystore_read_file(authority, path, NULL, error);
        if (rc == 0 && !certificate_is_usable(authority)) {
            rc = error_set(error, -EINVAL, "%s has expired or lacks its key; remove it", path);
        }
    } else {
        *authority = certificate_make(
            &(struct certificate_order){"klamm development CA", .valid_days = AUTHORITY_DAYS});
        rc = write_pem(files, "ca-key.pem", authority->key, authority, error);
    }
    free(path);
    return rc < 0 ? rc : write_pem(files, "ca.pem", NULL, authority, error);
}

/* For every name by which the settings say that clients may come. */
static int make_server_certificate(const struct secure_files *files,
                                   const struct broker_config *config,
                                   const struct keystore *authority, struct error *error)
{
    char machine[256] = "";
    (void)gethostname(machine, sizeof machine - 1);

    VEC(struct str) wanted = {0};
    const struct str always[] = {STR("localhost"), STR("127.0.0.1"), STR("::1"), str_from(machine),
                                 config->http.host};
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        VEC_PUSH(&wanted, always[i]);
    }
    for (int32_t i = 0; i < config->listener_count; i++) {
        VEC_PUSH(&wanted, config->listeners[i].host);
        VEC_PUSH(&wanted, config->listeners[i].advertised_host);
    }
    for (int32_t i = 0; i < config->http.allowed_host_count; i++) {
        VEC_PUSH(&wanted, config->http.allowed_hosts[i]);
    }

    const char **hosts = xcalloc(wanted.count + 1, sizeof *hosts);
    for (size_t i = 0, count = 0; i < wanted.count; i++) {
        bool is_new = wanted.items[i].size > 0 && wanted.items[i].data[0] != '.';
        for (size_t k = 0; is_new && k < count; k++) {
            is_new = !str_is(wanted.items[i], hosts[k]);
        }
        if (is_new) {
            hosts[count++] = wanted.items[i].data;
        }
    }
    struct keystore server =
        certificate_make(&(struct certificate_order){"klamm", hosts, SERVER_DAYS, authority});
    int rc = write_pem(files, "server.pem", server.key, &server, error);
    keystore_fini(&server);
    free((void *)hosts);
    VEC_FINI(&wanted);
    return rc;
}

/* The one in the clients' settings, so that copies of them stay good; otherwise a new one. */
static struct str find_password(const struct secure_files *files)
{
    struct settings properties = {0};
    struct settings options = {0};
    struct buffer password = {0};
    struct error ignored;

    (void)properties_read(files->java_path, &properties, &ignored);
    const struct setting *login = settings_find(&properties, STR("sasl.jaas.config"));
    if (login != NULL) {
        (void)jaas_read_modules(login->value, "", &options, &ignored);
    }
    const struct setting *known = settings_find(&options, STR("password"));
    secret_append_text(&password, PASSWORD_LENGTH);

    struct str found =
        str_clone(known != NULL && known->value.size > 0 ? known->value : buffer_str(&password));
    buffer_fini(&password);
    settings_fini(&options);
    settings_fini(&properties);
    return found;
}

int secure_open(const struct broker_config *config, struct secure_files **opened,
                struct error *error)
{
    struct secure_files *files = NEW(struct secure_files);
    *opened = files;

    char *data_dir = realpath(config->data_dir.data, NULL);
    if (data_dir == NULL) {
        return error_system(error, -errno, "finding %s", config->data_dir.data);
    }
    files->folder = xformat("%s/secure", data_dir);
    files->authority_path = xformat("%s/ca.pem", files->folder);
    files->server_path = xformat("%s/server.pem", files->folder);
    files->java_path = xformat("%s/client.properties", files->folder);
    free(data_dir);
    if (mkdir(files->folder, S_IRWXU) < 0 && errno != EEXIST) {
        return error_system(error, -errno, "creating %s", files->folder);
    }
    files->password = find_password(files);

    struct keystore authority = {0};
    int rc = open_authority(files, &authority, error);
    if (rc == 0) {
        rc = make_server_certificate(files, config, &authority, error);
    }
    keystore_fini(&authority);
    return rc;
}

void secure_free(struct secure_files *files)
{
    if (files != NULL) {
        free(files->folder);
        free(files->authority_path);
        free(files->server_path);
        free(files->java_path);
        str_free(&files->password);
        free(files);
    }
}

/* Java reads properties as Latin-1, and their other characters as escaped UTF-16. */
static void put_java_property(struct buffer *out, const char *key, struct str value)
{
    buffer_format(out, "%s=", key);
    while (value.size > 0) {
        int32_t c = utf8_next(&value);
        c = c < 0 ? UTF8_REPLACEMENT : c;
        if (c > 0xFFFF) {
            buffer_format(out, "\\u%04X\\u%04X", 0xD7C0 + (c >> 10), 0xDC00 + (c & 0x3FF));
        } else if (c < ' ' || c > '~') {
            buffer_format(out, "\\u%04X", c);
        } else {
            buffer_format(out, "%s%c", c == '\\' ? "\\" : "", c);
        }
    }
    buffer_format(out, "\n");
}

int secure_write_settings(const struct secure_files *files, const char *bootstrap_servers,
                          const char *mechanism, struct error *error)
{
    struct buffer java = {0};
    struct buffer librdkafka = {0};
    struct buffer login = {0};

    buffer_format(
        &login, "org.apache.kafka.common.security.%s required username=\"%s\" password=\"",
        strcmp(mechanism, "PLAIN") == 0 ? "plain.PlainLoginModule" : "scram.ScramLoginModule",
        SECURE_USER);
    for (const char *c = files->password.data; *c != '\0'; c++) {
        buffer_format(&login, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    buffer_format(&login, "\";");

    buffer_format(&java, "bootstrap.servers=%s\nsecurity.protocol=SASL_SSL\nsasl.mechanism=%s\n",
                  bootstrap_servers, mechanism);
    buffer_append(&librdkafka, java.data, java.size);
    put_java_property(&java, "sasl.jaas.config", buffer_str(&login));
    put_java_property(&java, "ssl.truststore.type", STR("PEM"));
    put_java_property(&java, "ssl.truststore.location", str_from(files->authority_path));
    buffer_format(&librdkafka, "sasl.username=%s\nsasl.password=%s\nssl.ca.location=%s\n",
                  SECURE_USER, files->password.data, files->authority_path);

    int rc = write_private(files, "client.properties", &java, error);
    if (rc == 0) {
        rc = write_private(files, "librdkafka.properties", &librdkafka, error);
    }
    buffer_fini(&librdkafka);
    buffer_fini(&login);
    return rc;
}
