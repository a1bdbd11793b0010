/* schema/findings.c: reasons, paths, and the memory of pairs that have been compared. */
#include "schema/findings.h"

enum { PATH_MAX_NAME_BYTES = 200 };

struct judged_pair {
    struct pair pair;
    bool holds;
    bool is_explained;
};

void findings_fini(struct findings *findings)
{
    for (size_t i = 0; i < findings_kept(findings); i++) {
        free(findings->messages[i]);
    }
    buffer_fini(&findings->path);
    findings_forget_pairs(findings);
    *findings = (struct findings){0};
}

bool findings_add(struct findings *findings, const char *rule, const char *format, ...)
{
    if (findings->trials > 0 || findings->is_exhausted) {
        return false;
    }
    if (findings->count < FINDINGS_MAX_KEPT) {
        va_list arguments;
        va_start(arguments, format);
        char *words = xvformat(format, arguments);
        va_end(arguments);
        findings->messages[findings->count] =
            xformat("%s%s%s: %.2000s", rule, findings->path.size > 0 ? " at " : "",
                    buffer_text(&findings->path), words);
        free(words);
    }
    findings->count++;
    return false;
}

bool findings_spend(struct findings *findings, size_t steps)
{
    findings->steps += (int64_t)steps;
    findings->is_exhausted |= findings->steps > FINDINGS_MAX_STEPS;
    return !findings->is_exhausted;
}

size_t findings_enter(struct findings *findings, const char *separator, struct str name)
{
    size_t mark = findings->path.size;
    if (mark > 0) {
        buffer_append(&findings->path, separator, strlen(separator));
    }
    buffer_append(&findings->path, name.data, MIN(name.size, (size_t)PATH_MAX_NAME_BYTES));
    return mark;
}

void findings_leave(struct findings *findings, size_t mark)
{
    findings->path.size = mark;
}

bool findings_judge(struct findings *findings, struct pair pair,
                    bool (*judge)(void *context, struct pair pair), void *context)
{
    findings->is_exhausted |=
        findings->depth >= FINDINGS_MAX_DEPTH || findings->pairs.count >= FINDINGS_MAX_PAIRS;
    if (!findings_spend(findings, 1)) {
        return false;
    }
    bool explains = findings->trials == 0;
    struct judged_pair *judged = map_get(&findings->pairs, BYTES_OF(pair));
    if (judged != NULL && (judged->holds || judged->is_explained || !explains)) {
        return judged->holds;
    }
    if (judged == NULL) {
        judged = ARENA_NEW(&findings->pair_memory, struct judged_pair);
        *judged = (struct judged_pair){.pair = pair, .holds = true};
        map_put(&findings->pairs, BYTES_OF(judged->pair), judged);
    }
    judged->is_explained = explains;
    findings->depth++;
    bool holds = judge(context, pair);
    findings->depth--;
    judged->holds &= holds;
    return judged->holds;
}

void findings_forget_pairs(struct findings *findings)
{
    map_fini(&findings->pairs);
    arena_fini(&findings->pair_memory);
}
