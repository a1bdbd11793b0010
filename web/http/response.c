/* web/http/response.c: status lines, headers and chunks. */
#include "web/http/response.h"

#include <ctype.h>
#include <time.h>

static const struct {
    int status;
    const char *phrase;
} phrases[] = {
    {200, "OK"},
    {201, "Created"},
    {204, "No Content"},
    {302, "Found"},
    {304, "Not Modified"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {406, "Not Acceptable"},
    {408, "Request Timeout"},
    {409, "Conflict"},
    {413, "Content Too Large"},
    {414, "URI Too Long"},
    {415, "Unsupported Media Type"},
    {417, "Expectation Failed"},
    {422, "Unprocessable Content"},
    {429, "Too Many Requests"},
    {431, "Request Header Fields Too Large"},
    {500, "Internal Server Error"},
    {501, "Not Implemented"},
    {503, "Service Unavailable"},
    {505, "HTTP Version Not Supported"},
};

/* HTTP allows an empty phrase. */
static const char *phrase_of(int status)
{
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (phrases[i].status == status) {
            return phrases[i].phrase;
        }
    }
    return "";
}

void http_write_status(struct buffer *out, int status, int64_t wall_ms)
{
    time_t seconds = (time_t)(wall_ms / 1000);
    struct tm parts;
    char date[64] = "";
    if (gmtime_r(&seconds, &parts) != NULL) {
        strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", &parts);
    }
    buffer_format(out, "HTTP/1.1 %d %s\r\nDate: %s\r\n", status, phrase_of(status), date);
}

void http_write_header(struct buffer *out, const char *name, struct str value)
{
    buffer_append(out, name, strlen(name));
    buffer_append(out, ": ", 2);
    for (size_t i = 0; i < value.size; i++) {
        unsigned char next = (unsigned char)value.data[i];
        if (iscntrl(next)) {
            buffer_format(out, "%%%02X", next);
        } else {
            buffer_append(out, &next, 1);
        }
    }
    buffer_append(out, "\r\n", 2);
}

void http_write_chunk(struct buffer *out, struct bytes data)
{
    buffer_format(out, "%zx\r\n", data.size);
    buffer_append(out, data.data, data.size);
    buffer_append(out, "\r\n", 2);
}
