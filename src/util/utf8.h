/* Text in UTF-8. */
#ifndef ROLLSWEEP_UTF8_H
#define ROLLSWEEP_UTF8_H

#include <stdbool.h>
#include <stddef.h>

/* Writes a code point, and gives its 1 to 4 bytes' count. */
size_t utf8_put(unsigned code, char *out);

bool utf8_is_valid(const char *text);

/* Drops what is left of a character that was cut, as by "%.60s" or a full buffer. Bytes of another
 * encoding become '?'. */
void utf8_mend(char *text);

#endif
