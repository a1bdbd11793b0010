/* broker/security/access.h: the stored part of security: users, ACLs and quotas.
 *
 * It lies in the metadata log, and changes only by applying that log's records. */
#ifndef BROKER_SECURITY_ACCESS_H
#define BROKER_SECURITY_ACCESS_H

#include "broker/cluster/metadata_log.h"
#include "broker/security/acls.h"
#include "broker/security/quotas.h"
#include "broker/security/users.h"

/* A zeroed one is empty. */
struct access {
    struct users users;
    struct acls acls;
    struct quotas quotas;
};

void access_free(struct access *access);

/* Applies a record of the metadata log. -ENOTSUP if it is not one of ours. */
int access_replay(struct access *access, const struct metadata_entry *entry, struct arena *arena,
                  struct error *error);

#endif
