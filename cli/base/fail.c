#include "base/fail.h"

#include "base/common.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *_Atomic unfinished_paths[2];

void remove_on_failure(const char *path) {
    unfinished_paths[unfinished_paths[0] != nullptr] = path;
}

void keep_on_failure(const char *path) { unfinished_paths[unfinished_paths[0] != path] = nullptr; }

static _Atomic int status_columns;

void show_status(const char *line) {
    flockfile(stderr);
    if (*line || status_columns > 0)
        fprintf(stderr, "\r%-*s%s", (int)status_columns, line, *line ? "" : "\r");
    status_columns = (int)strlen(line);
    funlockfile(stderr);
}

static void remove_unfinished(void) {
    for (size_t i = 0; i < LENGTH(unfinished_paths); i++) {
        const char *path = unfinished_paths[i];
        if (path)
            unlink(path);
    }
}

[[noreturn]] static void leave(int status) {
    remove_unfinished();
    _exit(status);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list values) {
    char message[8192];
    vsnprintf(message, sizeof message, format, values);
    fflush(stdout);
    show_status("");
    fputs("lanefold: ", stderr);
    print_escaped(stderr, message);
    fputc('\n', stderr);
    fflush(stderr);
}

void warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
}

void fail(const char *format, ...) {
    flockfile(stderr); /* for good: where several threads fail, the first speaks */
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    leave(EXIT_FAILURE);
}

void fail_usage(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    leave(EXIT_USAGE);
}

static thread_local const char *own_problem;

lf_status refuse_data(const char *problem) {
    own_problem = problem;
    return LF_ERROR_DATA;
}

const char *problem_from(lf_status status) {
    const char *problem = own_problem ? own_problem : lf_last_error();
    own_problem = nullptr;
    return status == LF_OK ? nullptr : problem;
}

void check(lf_status status) {
    if (status != LF_OK)
        fail("%s", problem_from(status));
}

static void on_ending_signal(int number) {
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

static void on_bus_error(int) {
    static const char message[] =
        "lanefold: an input file shrank or became unreadable while it was being read\n";
    write(STDERR_FILENO, message, sizeof message - 1);
    leave(EXIT_FAILURE);
}

void catch_signals(void) {
    static const int ending[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGPIPE,
                                 SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < LENGTH(ending); i++)
        if (signal(ending[i], on_ending_signal) == SIG_IGN) /* as under nohup */
            signal(ending[i], SIG_IGN);
    signal(SIGBUS, on_bus_error);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and names the cause */
}

void finish_printing(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", strerror(errno));
}
