/* broker/security/subject_rules.h: ssl.principal.mapping.rules, which turn the subject of a
 * client's certificate into a user's name.
 *
 *     RULE:^CN=(.*?),OU=services$/$1/L, DEFAULT */
#ifndef BROKER_SECURITY_SUBJECT_RULES_H
#define BROKER_SECURITY_SUBJECT_RULES_H

#include "base/buffer.h"
#include "base/error.h"

struct subject_rules;

/* Returns 0, or -EINVAL with the rule at fault. No rules at all mean DEFAULT. */
int subject_rules_new(struct str text, struct subject_rules **made, struct error *error);

/* Accepts NULL. */
void subject_rules_free(struct subject_rules *rules);

/* Appends the name that the first matching rule gives. False if none matches. */
bool subject_rules_apply(const struct subject_rules *rules, struct str subject,
                         struct buffer *name);

#endif
