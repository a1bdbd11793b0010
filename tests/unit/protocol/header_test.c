#include "protocol/catalog.h"
#include "protocol/header.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/list_groups.h"
#include "tests/unit/protocol/fixture.h"

static struct buffer output;

static void release(void)
{
    buffer_fini(&output);
    release_scratch();
}

TestSuite(header, .fini = release);

Test(header, the_client_id_keeps_its_plain_length_in_flexible_versions)
{
    request_frame_encode(&list_groups_api, 2, 7, STR_NULL, &list_groups_req_defaults, &output);
    request_frame_encode(&list_groups_api, 3, 8, STR("ab"), &list_groups_req_defaults, &output);
    expect_bytes(buffer_bytes(&output), "0000000a 0010 0002 00000007 ffff"
                                        "0000000e 0010 0003 00000008 0002 6162 00 00");
}

Test(header, a_request_header_is_read_with_its_tags)
{
    struct bytes frame = from_hex("0010 0003 00000008 0002 6162 02 0001aa 7f00 ee");
    struct request_header header;
    cr_assert_eq(request_header_decode(&frame, &header, &failure), 0);
    cr_expect(header.key == API_LIST_GROUPS && header.version == 3 && header.correlation_id == 8);
    cr_expect(str_is(header.client_id, "ab"));

    cr_assert_eq(request_header_finish(&frame, &list_groups_api, 3, &failure), 0);
    expect_bytes(frame, "ee");
}

Test(header, a_plain_request_header_has_no_tags)
{
    struct bytes frame = from_hex("0010 0002 00000007 ffff ee");
    struct request_header header;
    cr_assert_eq(request_header_decode(&frame, &header, &failure), 0);
    cr_assert_eq(request_header_finish(&frame, &list_groups_api, 2, &failure), 0);
    cr_expect_null(header.client_id.data);
    expect_bytes(frame, "ee");
}

Test(header, a_broken_request_header_is_refused)
{
    struct bytes whole = from_hex("0010 0003 00000008 0002 6162 01 0001aa");
    struct request_header header;
    for (size_t size = 0; size < whole.size; size++) {
        struct bytes frame = bytes_slice(whole, 0, size);
        int rc = request_header_decode(&frame, &header, &failure);
        rc = rc < 0 ? rc : request_header_finish(&frame, &list_groups_api, 3, &failure);
        cr_expect_eq(rc, -EBADMSG, "%zu bytes", size);
    }

    struct bytes frame = from_hex("0010 0003 00000008 fffe");
    cr_expect_eq(request_header_decode(&frame, &header, &failure), -EBADMSG);
    expect_failure_says("request header: the client id's length is negative");
}

Test(header, a_response_has_tags_in_flexible_versions_except_for_api_versions)
{
    response_frame_encode(&heartbeat_api, 3, 1, &heartbeat_resp_defaults, &output, NULL);
    response_frame_encode(&heartbeat_api, 4, 2, &heartbeat_resp_defaults, &output, NULL);
    response_frame_encode(&api_versions_api, 3, 3, &api_versions_resp_defaults, &output, NULL);
    expect_bytes(buffer_bytes(&output), "0000000a 00000001 00000000 0000"
                                        "0000000c 00000002 00 00000000 0000 00"
                                        "0000000c 00000003 0000 01 00000000 00");

    int32_t correlation_id;
    struct bytes frame = from_hex("00000002 01 0001aa ee");
    cr_assert_eq(response_header_decode(&frame, &heartbeat_api, 4, &correlation_id, &failure), 0);
    cr_expect_eq(correlation_id, 2);
    expect_bytes(frame, "ee");

    frame = from_hex("00000003 ee");
    cr_assert_eq(response_header_decode(&frame, &api_versions_api, 3, &correlation_id, &failure),
                 0);
    expect_bytes(frame, "ee");
}

Test(header, a_frames_size_includes_its_own_file_ranges_only)
{
    int file;
    struct fetch_resp_partition partition = fetch_resp_partition_defaults;
    partition.records = records_in_file(&file, 0, 1000);
    struct fetch_resp response = {
        .topics = {&(struct fetch_resp_topic){.partitions = {&partition, 1}}, 1}};

    struct file_ranges ranges = {0};
    response_frame_encode(&fetch_api, 0, 1, &response, &output, &ranges);
    response_frame_encode(&fetch_api, 0, 2, &response, &output, &ranges);

    cr_assert_eq(output.size, 72);
    expect_bytes(bytes_slice(buffer_bytes(&output), 0, 8), "00000408 00000001");
    expect_bytes(bytes_slice(buffer_bytes(&output), 36, 8), "00000408 00000002");
    cr_expect(ranges.count == 2 && ranges.items[0].at == 36 && ranges.items[1].at == 72);
    VEC_FINI(&ranges);
}

Test(header, every_api_has_a_key_of_its_own)
{
    for (size_t i = 0; catalog_apis[i] != NULL; i++) {
        for (size_t j = 0; j < i; j++) {
            cr_assert_neq(catalog_apis[i]->key, catalog_apis[j]->key, "%s", catalog_apis[i]->name);
        }
    }
    cr_expect_str_eq(list_groups_api.name, "ListGroups");
}
