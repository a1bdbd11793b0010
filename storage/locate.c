/* storage/locate.c: goes from a landmark or an index entry along the batches' headers. */
#include "storage/locate.h"

#include "storage/index.h"
#include "storage/internal.h"
#include "storage/scanner.h"

/* At the default index interval, one read reaches the next indexed batch. */
enum { WINDOW_BYTES = 4096 + 512 };

struct walk {
    struct segment *segment;
    struct spot next;
    bool is_exact; /* The next batch starts at `next.offset`, not just at or past it. */

    int64_t last_position; /* No header past it is wanted. */
    int64_t window_position;
    struct bytes window;
    uint8_t room[WINDOW_BYTES];
};

static void walk_init(struct walk *walk, struct segment *segment, struct spot from,
                      int64_t last_position)
{
    walk->segment = segment;
    walk->next = from;
    walk->is_exact = !segment->summary.has_gaps;
    walk->last_position = last_position;
    walk->window_position = 0;
    walk->window = (struct bytes){0};
}

static void walk_jump(struct walk *walk, struct index_hit hit)
{
    if (hit.position > walk->next.position) {
        walk->next.position = hit.position;
        walk->is_exact = false;
    }
}

static bool walk_is_over(const struct walk *walk)
{
    return walk->next.position >= walk->segment->summary.size_bytes;
}

/* Moves the window to the next batch. */
static int walk_read(struct walk *walk, uint8_t *into, size_t most_bytes, struct error *error)
{
    int64_t end = MIN(walk->segment->summary.size_bytes, walk->last_position + BATCH_HEADER_BYTES);
    struct fs_file *file;

    walk->window_position = walk->next.position;
    walk->window = (struct bytes){into, MIN((size_t)(end - walk->next.position), most_bytes)};
    int rc = segment_borrow(walk->segment, SEGMENT_LOG, FS_UPDATE, &file, error);
    return rc < 0 ? rc : fs_read(file, walk->window_position, into, walk->window.size, error);
}

static int walk_report_damage(const struct walk *walk, const char *symptom, struct error *error)
{
    struct fs_file *file;
    int rc = segment_borrow(walk->segment, SEGMENT_LOG, FS_UPDATE, &file, error);
    return rc < 0 ? rc : scanner_report_damage(file, walk->next.position, symptom, error);
}

/* Reads the next header, and makes `next` the exact start of its batch. */
static int walk_peek(struct walk *walk, struct batch_header *header, struct error *error)
{
    const struct summary *summary = &walk->segment->summary;
    int64_t position = walk->next.position;
    int64_t left = summary->size_bytes - position;

    if (position + BATCH_HEADER_BYTES > walk->window_position + (int64_t)walk->window.size) {
        int rc = walk_read(walk, walk->room, sizeof walk->room, error);
        if (rc < 0) {
            return rc;
        }
    }

    size_t skip = (size_t)(position - walk->window_position);
    enum batch_status status =
        batch_header_parse(bytes_slice(walk->window, skip, walk->window.size - skip), header);
    if (status == BATCH_OK && header->size_bytes > left) {
        status = BATCH_CUT_OFF;
    }
    if (status != BATCH_OK) {
        return walk_report_damage(walk, batch_status_text(status), error);
    }
    if (!scanner_offsets_fit(header, walk->next.offset, walk->is_exact, summary->end_offset)) {
        return walk_report_damage(walk, "the offsets are out of order", error);
    }
    walk->next.offset = header->base_offset;
    return 0;
}

static void walk_step(struct walk *walk, const struct batch_header *header)
{
    walk->next.offset = batch_last_offset(header) + 1;
    walk->next.position += header->size_bytes;
    walk->is_exact = !walk->segment->summary.has_gaps;
}

int locate_offset(struct segment *segment, int64_t offset, struct spot *spot, struct error *error)
{
    const struct summary *summary = &segment->summary;
    if (offset >= summary->end_offset) {
        *spot = (struct spot){summary->end_offset, summary->size_bytes};
        return 0;
    }
    if (landmarks_find_offset(&segment->landmarks, summary->base_offset, offset, spot)) {
        return 0;
    }

    struct walk walk;
    struct index_hit hit;
    struct batch_header header;

    walk_init(&walk, segment, *spot, summary->size_bytes);
    int rc = index_find_offset(segment, offset, &hit, error);
    walk_jump(&walk, hit);
    while (rc == 0 && !walk_is_over(&walk) && (rc = walk_peek(&walk, &header, error)) == 0 &&
           batch_last_offset(&header) < offset) {
        walk_step(&walk, &header);
    }
    *spot = walk.next;
    return rc;
}

int locate_position(struct segment *segment, struct spot from, int64_t position, bool at_least_one,
                    struct spot *spot, size_t *copied_bytes, struct error *error)
{
    const struct summary *summary = &segment->summary;
    struct spot end = {summary->end_offset, summary->size_bytes};

    *copied_bytes = 0;
    if (landmarks_find_position(&segment->landmarks, summary->base_offset, position, spot, &end)) {
        *spot = at_least_one && spot->position == from.position ? end : *spot;
        return 0;
    }

    struct walk walk;
    struct index_hit hit;
    struct batch_header header;
    size_t stretch_bytes = (size_t)(position - from.position) + BATCH_HEADER_BYTES;
    uint8_t *copy = copies_next(&segment->folder->storage->copies, stretch_bytes);
    int rc;

    walk_init(&walk, segment, from, position);
    if (copy != NULL) {
        rc = walk_read(&walk, copy, stretch_bytes, error);
        *copied_bytes = walk.window.size;
    } else {
        rc = index_find_position(segment, position, &hit, error);
        walk_jump(&walk, hit);
    }
    while (rc == 0 && !walk_is_over(&walk) && (rc = walk_peek(&walk, &header, error)) == 0) {
        bool fits = walk.next.position + header.size_bytes <= position;
        if (fits || (at_least_one && walk.next.position == from.position)) {
            walk_step(&walk, &header);
        }
        if (!fits) {
            break;
        }
    }
    *spot = walk.next;
    return rc;
}
