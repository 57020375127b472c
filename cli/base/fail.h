/* Messages on standard error, and the ways to end the program. Every message is escaped. */
#pragma once

#include <lanefold/status.h>

enum { EXIT_USAGE = 2 };

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

PRINTF_LIKE(1) void warn(const char *format, ...);

/* Replaces the last line of a terminal with this ASCII. An empty one, or a message, erases it. */
void show_status(const char *line);

/* These exit with status 1 and 2, and leave no unfinished file. */
[[noreturn]] PRINTF_LIKE(1) void fail(const char *format, ...);
[[noreturn]] PRINTF_LIKE(1) void fail_usage(const char *format, ...);

/* Fails with the library's message unless `status` is LF_OK. */
void check(lf_status status);

/* The library's message, or null for LF_OK. */
const char *problem_from(lf_status status);

/* A failure whose message, for the next of those two, is the command's own. */
lf_status refuse_data(const char *problem);

/* Names a file to remove if the program fails or a signal ends it: two at most, at one time. */
void remove_on_failure(const char *path);
void keep_on_failure(const char *path); /* the same pointer */

/* Call once, before any file is opened. */
void catch_signals(void);

/* Fails if anything printed could not be written. */
void finish_printing(void);
