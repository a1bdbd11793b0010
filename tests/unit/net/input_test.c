/* Reading on while frames are in use. */
#include "broker/net/input.h"

#include <criterion/criterion.h>

Test(input, reading_more_leaves_taken_frames_in_place_until_the_buffer_is_full)
{
    static const uint8_t sent[4096] = {0, 0, 0x0f, 0xfc, 'a'}; /* One whole frame. */
    struct input_pool pool = {0};
    struct input input = {0};
    struct frame first;
    struct frame frame;
    int sockets[2];

    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    struct transport transport = {sockets[0]};
    cr_assert_eq(write(sockets[1], sent, sizeof sent), sizeof sent);
    cr_assert_eq(input_read(&input, &pool, &transport, SIZE_MAX), sizeof sent);
    cr_assert(input_peek(&input, &first));
    input_take(&input, first);
    cr_assert_eq(input_read_more(&input, &transport), -EAGAIN);

    for (size_t i = 1; i < input.buffer.capacity / sizeof sent; i++) {
        cr_assert_eq(write(sockets[1], sent, sizeof sent), sizeof sent);
        cr_assert_eq(input_read_more(&input, &transport), sizeof sent);
        cr_assert(input_peek(&input, &frame) && input_holds(&input, frame));
        cr_assert_eq(frame.data, first.data + i * sizeof sent);
        input_take(&input, frame);
    }
    cr_assert_eq(write(sockets[1], sent, sizeof sent), sizeof sent);
    cr_assert_eq(input_read_more(&input, &transport), -EAGAIN);
    cr_assert_eq(first.data[0], 'a');
    cr_assert_eq(input_read(&input, &pool, &transport, SIZE_MAX), sizeof sent);

    input_fini(&input, &pool);
    input_pool_fini(&pool);
    transport_close(&transport);
    close(sockets[1]);
}
