/* Sending ranges to a socket that takes only a little at a time. */
#include "broker/net/output.h"

#include <errno.h>

#include "tests/support/test_log.h"

Test(output, ranges_arrive_whole_whether_or_not_they_have_a_copy)
{
    enum { COUNT = 900, RANGE_BYTES = 30 * TEST_FILLER_BYTES };
    struct test_log *t = test_log_new("dev");
    struct output_pool pool = {0};
    struct output output = {0};
    struct buffer received = {0};
    int sockets[2];

    test_log_fill(t, COUNT);
    buffer_reserve(&output.bytes, 1);
    for (struct log_query query = {0, COUNT, RANGE_BYTES}; query.offset < COUNT;) {
        struct log_range range;
        assert_ok(t, log_read(t->log, query, &range, &t->error));
        query.offset = range.end_offset;
        output.size += range.size_bytes;
        VEC_PUSH(&output.ranges, (struct queued_range){0, range});
    }
    cr_assert(output.ranges.items[0].range.copy != NULL &&
              VEC_LAST(&output.ranges).range.copy == NULL);

    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    cr_assert_eq(setsockopt(sockets[0], SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int)), 0);
    while (output.size > 0) {
        assert_ok(t, output_send(&output, &pool, &(struct transport){sockets[0]}, &t->error));
        for (ssize_t got; (got = read(sockets[1], buffer_reserve(&received, 999), 999)) > 0;) {
            received.size += (size_t)got;
        }
        cr_assert_eq(errno, EAGAIN);
    }
    cr_assert(bytes_equal(buffer_bytes(&received), buffer_bytes(test_log_file(t, 0, ".log"))));

    close(sockets[0]);
    close(sockets[1]);
    buffer_fini(&received);
    output_pool_fini(&pool);
    test_log_free(t);
}
