#include "util/utf8.h"

#include <ctype.h>
#include <string.h>

size_t utf8_put(unsigned code, char *out) {
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    const size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(leads[size] | code);
    return size;
}

/* The bytes that the first character should have, or 0 if none starts so, and those that it has. */
struct extent {
    size_t due, found;
};

static struct extent measure(const char *text) {
    const unsigned char *byte = (const unsigned char *)text, lead = *byte;
    struct extent extent = {.due = lead < 0x80, .found = 1};
    if (lead >= 0xc2 && lead <= 0xf4)
        extent.due = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    /* The second byte rules out overlong forms, surrogates and what lies beyond Unicode. */
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    while (extent.found < extent.due && byte[extent.found] >= low && byte[extent.found] <= high) {
        extent.found++;
        low = 0x80;
        high = 0xbf;
    }
    return extent;
}

bool utf8_is_valid(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    while (*text) {
        const struct extent extent = measure(text);
        if (extent.found != extent.due)
            return false;
        text += extent.found;
    }
    return true;
}

void utf8_mend(char *text) {
    char *out = text;
    while (*text) {
        const struct extent extent = measure(text);
        if (extent.found == extent.due) {
            memmove(out, text, extent.found);
            out += extent.found;
        } else if (!extent.due || isalnum((unsigned char)text[extent.found])) {
            *out++ = '?'; /* no cut has the rest of its word behind it */
        }
        text += extent.found;
    }
    *out = '\0';
}
