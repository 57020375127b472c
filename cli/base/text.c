#include "base/text.h"

#include <stdarg.h>
#include <string.h>
#include <wchar.h>

/* These have a width of 0, like accents, but reorder the text around them. */
static bool sets_direction(wchar_t character) {
    return character == 0x061C || character == 0x200E || character == 0x200F ||
           (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

int print_escaped(FILE *stream, const char *text) {
    int columns = 0;
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character;
        size_t left = (size_t)(end - text);
        size_t bytes = mbrtowc(&character, text, left, &(mbstate_t){});
        int width = bytes > left || sets_direction(character) ? -1 : wcwidth(character);
        if (stream && width < 0)
            fprintf(stream, "\\x%02x", (unsigned char)*text);
        else if (stream)
            fwrite(text, 1, bytes, stream);
        columns += width < 0 ? 4 : width;
        text += width < 0 ? 1 : bytes;
    }
    return columns;
}

char *new_text(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text;
    if (vasprintf(&text, format, values) < 0)
        fail("out of memory");
    va_end(values);
    return text;
}

bool has_suffix(const char *text, const char *suffix) {
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && strcasecmp(text + length - wanted, suffix) == 0;
}
