#include "core/words.h"

#include <string.h>

static const char *skip_space(const char *text) { return text + strspn(text, " \t\r\n"); }

/* strncasecmp follows the locale, and in a Turkish one "MIN" is not "min". */
static int plain(char letter) {
    if (letter == '-' || letter == ' ')
        return '_';
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool lf_word_matches(const char *text, const char *word) {
    if (!word)
        return false;
    for (text = skip_space(text); *word; text++, word++)
        if (plain(*text) != *word)
            return false;
    return *skip_space(text) == '\0';
}
