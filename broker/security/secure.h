/* broker/security/secure.h: what --secure keeps in the folder `secure` of the data directory.
 *
 *     ca.pem                 the certificate that clients trust
 *     ca-key.pem             that authority's key and certificate
 *     server.pem             the broker's key and certificate, made anew at each start
 *     client.properties      settings for Java clients and klamm's commands, with the password
 *     librdkafka.properties  the same for librdkafka and kcat
 *
 * Only their owner can read them. Whatever is missing is made again. */
#ifndef BROKER_SECURITY_SECURE_H
#define BROKER_SECURITY_SECURE_H

#include "config/broker_config.h"

#define SECURE_USER "admin"

/* The paths are absolute. */
struct secure_files {
    char *folder;
    char *authority_path;
    char *server_path;
    char *java_path;
    struct str password; /* Owned. */
};

/* The data directory must exist and be locked. `*opened` is to be freed after a failure too. */
int secure_open(const struct broker_config *config, struct secure_files **opened,
                struct error *error);

/* Accepts NULL. */
void secure_free(struct secure_files *files);

/* Writes the clients' settings, once the ports are known. */
int secure_write_settings(const struct secure_files *files, const char *bootstrap_servers,
                          const char *mechanism, struct error *error);

#endif
