/* Short texts for messages, returned by value: printf("%s", text_bytes(n).text). */
#ifndef ROLLSWEEP_TEXT_H
#define ROLLSWEEP_TEXT_H

#include "util/error.h"

#include <stddef.h>

struct phrase {
    char text[1024];
};

/* Cuts off what does not fit, between characters. */
void text_append(struct phrase *phrase, const char *format, ...) PRINTF_LIKE(2);

/* A text that does not fit is cut between characters, and ends in an ellipsis. */
void text_copy(char *copy, size_t size, const char *text);
/* As much of a user's text as a message quotes. */
struct phrase text_excerpt(const char *text);

/* The fewest digits that read back as the same double. */
struct phrase text_number(double value);
struct phrase text_bytes(double bytes);
struct phrase text_duration(double seconds);
/* "1 case", "2 cases". */
struct phrase text_count(size_t count, const char *noun);

/* Lists of words end with NULL. */
struct phrase text_list(const char *const *words);
/* "did you mean 'x' or 'y'? " if some of the words are close, then "allowed: x, y". */
struct phrase text_suggest(const char *typed, const char *const *words);
/* The index of a word, or -1. */
int text_find(const char *word, const char *const *words);
/* The letters to change, add or drop between two words, whatever their case. */
size_t text_distance(const char *a, const char *b);

#endif
