/* schema/json/compare.c: whether one JSON Schema accepts all that another does, through $ref,
 * allOf, anyOf and oneOf.
 *
 * A schema is a conjunction of clauses: its plain keywords, its anyOf, its oneOf, and the clauses
 * of its allOf and its $ref. The writer must imply each of the reader's. As in Confluent's
 * registry, oneOf is compared like anyOf. */
#include "schema/json/json_schema.h"

enum clause { CLAUSE_ALL, CLAUSE_KEYWORDS, CLAUSE_ANY_OF, CLAUSE_ONE_OF };

static const char *const choices[] = {[CLAUSE_ANY_OF] = "anyOf", [CLAUSE_ONE_OF] = "oneOf"};

/* Does `writer`, for values of `kinds`, imply a clause of `reader`? */
struct question {
    json_t *reader;
    json_t *writer;
    enum clause clause;
    unsigned kinds;
};

static bool judge(void *context, struct pair pair);

static bool ask(struct json_comparison *comparison, struct question question)
{
    struct pair pair = {question.reader, question.writer, question.kinds << 2 | question.clause};
    return findings_judge(comparison->findings, pair, judge, comparison);
}

static bool ask_quietly(struct json_comparison *comparison, struct question question)
{
    comparison->findings->trials++;
    bool holds = ask(comparison, question);
    comparison->findings->trials--;
    return holds;
}

static struct question with_reader(struct question question, json_t *reader, enum clause clause)
{
    question.reader = reader;
    question.clause = clause;
    return question;
}

static struct question with_writer(struct question question, json_t *writer)
{
    question.writer = writer;
    return question;
}

static bool implies_all_clauses(struct json_comparison *comparison, struct question question)
{
    json_t *reader = question.reader;
    json_t *target = json_schema_target(comparison->reader, reader);
    const json_t *parts = json_object_get(reader, "allOf");

    bool holds = ask(comparison, with_reader(question, reader, CLAUSE_KEYWORDS));
    for (enum clause clause = CLAUSE_ANY_OF; clause <= CLAUSE_ONE_OF; clause++) {
        if (json_object_get(reader, choices[clause]) != NULL) {
            holds &= ask(comparison, with_reader(question, reader, clause));
        }
    }
    if (target != NULL) {
        holds &= ask(comparison, with_reader(question, target, CLAUSE_ALL));
    }
    for (size_t i = 0; i < json_array_size(parts); i++) {
        holds &= ask(comparison, with_reader(question, json_array_get(parts, i), CLAUSE_ALL));
    }
    return holds;
}

static unsigned kinds_through_ref(struct json_comparison *comparison, const json_t *reader)
{
    const json_t *target = json_schema_target(comparison->reader, reader);
    return json_schema_kinds(comparison->findings, target != NULL ? target : reader);
}

static bool some_branch_accepts(struct json_comparison *comparison, struct question question)
{
    struct findings *findings = comparison->findings;
    const json_t *branches = json_object_get(question.reader, choices[question.clause]);
    json_t *nearest = NULL;
    size_t near_count = 0;

    for (size_t i = 0; i < json_array_size(branches) && findings_spend(findings, 1); i++) {
        json_t *branch = json_array_get(branches, i);
        if ((kinds_through_ref(comparison, branch) & question.kinds) == 0) {
            continue;
        }
        if (ask_quietly(comparison, with_reader(question, branch, CLAUSE_ALL))) {
            return true;
        }
        nearest = branch;
        near_count++;
    }
    if (near_count == 1) {
        return ask(comparison, with_reader(question, nearest, CLAUSE_ALL));
    }
    return findings_add(findings, "SUM_TYPE_NARROWED",
                        "no branch of the %s in %s accepts every %s that %s does",
                        choices[question.clause], findings->reader,
                        json_schema_kind_name(question.kinds), findings->writer);
}

static bool keywords_imply(struct json_comparison *comparison, struct question question)
{
    if (question.clause == CLAUSE_KEYWORDS) {
        return json_schema_keywords_accept(comparison, question.reader, question.writer,
                                           question.kinds);
    }
    /* Each kind of value may go to a branch of its own. */
    for (unsigned kind = 1; kind < KIND_ANY; kind <<= 1) {
        struct question narrowed = question;
        narrowed.kinds &= kind;
        if (narrowed.kinds != 0 && !some_branch_accepts(comparison, narrowed)) {
            return false;
        }
    }
    return true;
}

static bool every_branch_implies(struct json_comparison *comparison, struct question question,
                                 const json_t *branches)
{
    bool holds = true;
    for (size_t i = 0; i < json_array_size(branches); i++) {
        holds &= ask(comparison, with_writer(question, json_array_get(branches, i)));
    }
    return holds;
}

/* It is enough that one of the writer's clauses implies the reader's. */
static bool some_clause_implies(struct json_comparison *comparison, struct question question,
                                json_t *target)
{
    const json_t *parts = json_object_get(question.writer, "allOf");

    if (target != NULL && ask(comparison, with_writer(question, target))) {
        return true;
    }
    for (enum clause clause = CLAUSE_ANY_OF; clause <= CLAUSE_ONE_OF; clause++) {
        const json_t *branches = json_object_get(question.writer, choices[clause]);
        if (branches != NULL && every_branch_implies(comparison, question, branches)) {
            return true;
        }
    }
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (ask(comparison, with_writer(question, json_array_get(parts, i)))) {
            return true;
        }
    }
    return keywords_imply(comparison, question);
}

static bool implies_clause(struct json_comparison *comparison, struct question question)
{
    struct findings *findings = comparison->findings;
    json_t *target = json_schema_target(comparison->writer, question.writer);

    findings->trials++;
    bool holds = some_clause_implies(comparison, question, target);
    findings->trials--;
    if (holds || findings->trials > 0) {
        return holds;
    }

    /* The failure is explained by the clause that was most likely meant to correspond. */
    const json_t *branches = json_object_get(question.writer, "oneOf");
    branches = branches != NULL ? branches : json_object_get(question.writer, "anyOf");
    if (target != NULL) {
        ask(comparison, with_writer(question, target));
    } else if (branches != NULL && (question.clause != CLAUSE_KEYWORDS ||
                                    json_object_get(question.writer, "type") == NULL)) {
        every_branch_implies(comparison, question, branches);
    } else {
        keywords_imply(comparison, question);
    }
    return false;
}

static bool judge(void *context, struct pair pair)
{
    struct json_comparison *comparison = context;
    struct question question = {
        .reader = (json_t *)pair.reader,
        .writer = (json_t *)pair.writer,
        .clause = (enum clause)(pair.aspect & 3),
        .kinds = (unsigned)pair.aspect >> 2,
    };
    question.kinds &= json_schema_kinds(comparison->findings, question.writer);
    if (question.kinds == 0) {
        return true;
    }
    return question.clause == CLAUSE_ALL ? implies_all_clauses(comparison, question)
                                         : implies_clause(comparison, question);
}

bool json_schema_accepts(struct json_comparison *comparison, json_t *reader, json_t *writer,
                         unsigned kinds)
{
    if (reader == NULL || json_is_true(reader)) {
        return true;
    }
    writer = writer != NULL ? writer : json_true();
    return ask(comparison, (struct question){reader, writer, CLAUSE_ALL, kinds});
}

bool json_schema_accepts_quietly(struct json_comparison *comparison, json_t *reader, json_t *writer,
                                 unsigned kinds)
{
    comparison->findings->trials++;
    bool holds = json_schema_accepts(comparison, reader, writer, kinds);
    comparison->findings->trials--;
    return holds;
}

bool json_schema_can_read(const struct schema *reader, const struct schema *writer,
                          struct findings *findings)
{
    struct json_comparison comparison = {reader->model, writer->model, findings};
    size_t mark = findings_enter(findings, "", STR("#"));
    bool holds = json_schema_accepts(&comparison, comparison.reader->root, comparison.writer->root,
                                     KIND_ANY);
    findings_leave(findings, mark);
    return holds;
}
