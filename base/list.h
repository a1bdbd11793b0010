/* base/list.h: intrusive, circular, doubly linked lists.
 *
 * One struct serves as head and as link. A head needs list_init and must not move afterwards. A
 * link that is zeroed or was removed is in no list. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/macros.h"

struct list {
    struct list *next;
    struct list *previous;
};

static inline void list_init(struct list *head)
{
    head->next = head;
    head->previous = head;
}

static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

static inline bool list_is_linked(const struct list *link)
{
    return link->next != NULL;
}

/* Puts `link` before `position`: at the end of the list, if that is its head. */
static inline void list_append(struct list *position, struct list *link)
{
    ASSERT(!list_is_linked(link));
    link->next = position;
    link->previous = position->previous;
    position->previous->next = link;
    position->previous = link;
}

/* Does nothing to a link that is in no list. */
static inline void list_remove(struct list *link)
{
    if (list_is_linked(link)) {
        link->previous->next = link->next;
        link->next->previous = link->previous;
        *link = (struct list){0};
    }
}

/* Removes and returns the first link; NULL if there is none. */
static inline struct list *list_pop(struct list *head)
{
    if (list_is_empty(head)) {
        return NULL;
    }
    struct list *first = head->next;
    head->next = first->next;
    head->next->previous = head;
    *first = (struct list){0};
    return first;
}

/* Moves every link of `from` to the end of `to`. */
static inline void list_splice(struct list *to, struct list *from)
{
    if (!list_is_empty(from)) {
        from->next->previous = to->previous;
        to->previous->next = from->next;
        from->previous->next = to;
        to->previous = from->previous;
        list_init(from);
    }
}

static inline void *list_item(const struct list *head, struct list *link, size_t member_offset)
{
    return link != NULL && link != head ? (char *)link - member_offset : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */

/* These give the enclosing item, or NULL at the end of the list. */
#define LIST_ITEM(head, link, type, member) ((type *)list_item(head, link, offsetof(type, member)))
#define LIST_FIRST(head, type, member) LIST_ITEM(head, (head)->next, type, member)
#define LIST_LAST(head, type, member) LIST_ITEM(head, (head)->previous, type, member)
#define LIST_POP(head, type, member) LIST_ITEM(head, list_pop(head), type, member)
#define LIST_NEXT(head, item, type, member) \
    ((item) != NULL ? LIST_ITEM(head, (item)->member.next, type, member) : NULL)

/* Declares `item`. The body must leave it in the list. */
#define LIST_FOR_EACH(head, type, member, item)                     \
    for (type *item = LIST_FIRST(head, type, member); item != NULL; \
         item = LIST_ITEM(head, item->member.next, type, member))

/* The body may remove or free `item`, but no other. */
#define LIST_FOR_EACH_SAFE(head, type, member, item)              \
    for (type *item = LIST_FIRST(head, type, member),             \
              *item##_next = LIST_NEXT(head, item, type, member); \
         item != NULL; item = item##_next, item##_next = LIST_NEXT(head, item, type, member))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
