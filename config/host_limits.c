/* config/host_limits.c: cuts each item at its last colon, since an IPv6 address has others. */
#include "config/host_limits.h"

bool host_limit_parse(struct str item, struct host_limit *limit)
{
    size_t count_at = item.size;
    while (count_at > 0 && item.data[count_at - 1] != ':') {
        count_at--;
    }
    int64_t count;
    if (count_at == 0 ||
        !str_to_int64(str_trim(str_slice(item, count_at, item.size - count_at)), &count) ||
        count < INT32_MIN || count > INT32_MAX) {
        return false;
    }
    struct str host = str_trim(str_slice(item, 0, count_at - 1));
    if (str_has_prefix(host, STR("[")) && str_has_suffix(host, STR("]"))) {
        host = str_slice(host, 1, host.size - 2);
    }
    if (host.size == 0 || host.size > HOST_LIMIT_MAX_HOST_BYTES) {
        return false;
    }
    memcpy(limit->host, host.data, host.size);
    limit->host[host.size] = '\0';
    limit->connection_count = (int32_t)count;
    return true;
}

bool host_limits_are_valid(const struct key_value *value, bool loose)
{
    (void)loose;
    struct host_limit limit;
    for (struct str rest = key_list(value->text), item; key_list_next(&rest, &item);) {
        if (item.size > 0 && !host_limit_parse(item, &limit)) {
            return false;
        }
    }
    return true;
}
