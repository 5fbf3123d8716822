#include "cli/progress.h"

#include "util/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double BAR_INTERVAL = 0.1, FIRST_LINE = 5, LONGEST_LINE_INTERVAL = 300;

static int terminal_width(void) {
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *columns = getenv("COLUMNS");
    const long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 && width < 1000 ? (int)width : 80;
}

static double recent_rate(struct progress *progress, size_t written, double now) {
    const double memory = fmax(10, (now - progress->started) / 4);
    const double kept = exp((progress->last_time - now) / memory);
    progress->recent_cases =
        kept * progress->recent_cases + (double)(written - progress->last_written);
    progress->recent_seconds = kept * progress->recent_seconds + now - progress->last_time;
    progress->last_written = written;
    progress->last_time = now;
    return progress->recent_cases / progress->recent_seconds;
}

static void draw_bar(double share, const char *words) {
    const int room = terminal_width() - 1;
    const int width = (int)fmin(30, room - 3 - (int)strlen(words));
    struct phrase line = {""};
    for (int i = 0; i < width; i++)
        text_append(&line, "%s%c%s", i ? "" : "[", i < (int)(share * width) ? '#' : '.',
                    i + 1 < width ? "" : "] ");
    text_append(&line, "%s", words);
    fprintf(stderr, "\r%.*s\033[K", room, line.text);
}

static void print_counts(const struct progress *progress, size_t done) {
    fprintf(stderr, "progress: %zu %zu\n", done, progress->cases);
}

static void update(struct observer *observer, size_t written) {
    struct progress *progress = (struct progress *)observer;
    const double now = clock_now();
    const size_t done = progress->done_before + written;
    const bool often = progress->bar || progress->counts;
    const bool just_finished = often && done == progress->cases && written > progress->last_written;
    if (now < progress->next && !just_finished)
        return;
    progress->next =
        now + (often ? BAR_INTERVAL : fmin(now - progress->started, LONGEST_LINE_INTERVAL));

    const double rate = recent_rate(progress, written, now);
    const double share = (double)done / (double)progress->cases;
    struct phrase words = {""};
    text_append(&words, "%3.0f%%  %zu/%zu", floor(100 * share), done, progress->cases);
    if (rate > 0)
        text_append(&words, "  %.*f cases/s  %s left", rate < 10 ? 2 : 0, rate,
                    text_duration(ceil((double)(progress->cases - done) / rate)).text);
    if (progress->bar)
        draw_bar(share, words.text);
    else if (progress->counts)
        print_counts(progress, done);
    else
        fprintf(stderr, "progress: %s\n", words.text);
    progress->shown = true;
}

struct progress progress_start(size_t cases, size_t done_before) {
    const char *style = getenv("ROLLSWEEP_PROGRESS");
    const bool bar = style && *style ? strcmp(style, "bar") == 0 : isatty(STDERR_FILENO);
    const bool counts = style && strcmp(style, "count") == 0;
    const double now = clock_now();
    return (struct progress){
        .observer.update = update,
        .cases = cases,
        .done_before = done_before,
        .bar = bar,
        .counts = counts,
        .started = now,
        .last_time = now,
        .next = now + (bar || counts ? BAR_INTERVAL : FIRST_LINE),
    };
}

void progress_begin(const struct progress *progress) {
    if (progress->counts)
        print_counts(progress, progress->done_before);
}

void progress_end(struct progress *progress) {
    if (progress->bar && progress->shown)
        fputc('\n', stderr);
}
