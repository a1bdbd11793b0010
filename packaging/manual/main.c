/* packaging/manual/main.c: the build's tool that prints one part of the manual. */
#include <stdio.h>

#include "packaging/manual/manual.h"

static const struct {
    const char *name;
    void (*write)(struct buffer *out);
} parts[] = {
    {"compatibility", manual_write_compatibility},
    {"configuration", manual_write_configuration},
    {"commands", manual_write_commands},
    {"man", manual_write_man_page},
};

void manual_write_markdown_text(struct buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        buffer_format(out, "%s%c", strchr("\\|*<`", *text) != NULL ? "\\" : "", *text);
    }
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < COUNT_OF(parts); i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            struct buffer out = {0};
            parts[i].write(&out);
            bool is_written = fwrite(out.data, out.size, 1, stdout) == 1 && fflush(stdout) == 0;
            buffer_fini(&out);
            return is_written ? 0 : 1;
        }
    }
    (void)fprintf(stderr, "usage: manual compatibility|configuration|commands|man\n");
    return 2;
}
