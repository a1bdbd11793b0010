/* broker/security/access.c: hands the metadata log's records to their owners. */
#include "broker/security/access.h"

#include "protocol/codec.h"

void access_free(struct access *access)
{
    users_fini(&access->users);
    acls_fini(&access->acls);
    quotas_fini(&access->quotas);
    free(access);
}

int access_replay(struct access *access, const struct metadata_entry *entry, struct arena *arena,
                  struct error *error)
{
    static const struct message_layout *const layouts[][2] = {
        {&credential_key_layout, &credential_value_layout},
        {&acl_key_layout, &acl_value_layout},
        {&quota_key_layout, &quota_value_layout},
    };
    int16_t type = message_prefix(entry->key);
    size_t row = 0;

    while (row < COUNT_OF(layouts) && layouts[row][0]->type != type) {
        row++;
    }
    if (row == COUNT_OF(layouts)) {
        return error_set(error, -ENOTSUP, "it has a record of type %d; upgrade klamm", type);
    }
    if (entry->value.data == NULL) {
        return 0;
    }
    void *key = message_new(layouts[row][0], arena);
    void *value = message_new(layouts[row][1], arena);
    if (message_decode_prefixed(layouts[row][0], entry->key, arena, key, error) < 0 ||
        message_decode_prefixed(layouts[row][1], entry->value, arena, value, error) < 0) {
        return -EBADMSG;
    }

    if (type == CREDENTIAL_KEY_TYPE) {
        users_apply(&access->users, key, value);
    } else if (type == ACL_KEY_TYPE) {
        acls_apply(&access->acls, key, true);
    } else {
        quotas_apply(&access->quotas, key, value);
    }
    return 0;
}
