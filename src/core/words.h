/* Matching the names that people type. */
#pragma once

/* Whether `text` is `word`, apart from case, surrounding white space, and - or a space for _.
 * `word` may be null. */
bool lf_word_matches(const char *text, const char *word);
