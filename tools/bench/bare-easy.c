/* The speed baseline: EASY on one flat pool with nothing else (no nodes, users, checks or statistics).
 * It reads SWF by the same rules as gpusim, and needs its input sorted by submit time. Its CPU time is the
 * unit B, so a change that makes it faster or slower changes every figure in docs/speed.md.
 *
 *     cc -O2 -o bare-easy bare-easy.c && ./bare-easy < trace.swf
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long submit, run, estimate, size;
} Job;
typedef struct {
    long end, estimated_end, size;
} Running;

static Job *jobs, *queue;
static Running *running; /* by estimated end */
static long job_count, head, tail, running_count, idle, next_end = -1;
static double total_wait;

static void read_swf(void)
{
    static const char size_header[] = "; MaxProcs:";
    char line[1024];
    long capacity = 0;
    while (fgets(line, sizeof line, stdin)) {
        if (line[0] == ';') {
            if (strncmp(line, size_header, strlen(size_header)) == 0)
                idle = strtol(line + strlen(size_header), NULL, 10);
            continue;
        }
        long field[10] = {0};
        char *at = line;
        for (int i = 1; i <= 9; i++) {
            field[i] = strtol(at, &at, 10);
            while (*at > ' ')
                at++;
        }
        Job job = {field[2], field[4], field[9] > 0 ? field[9] : field[4],
                   field[8] > 0 ? field[8] : field[5]};
        if (job.submit < 0 || job.run <= 0 || job.size <= 0 || job.size > idle)
            continue;
        if (job.run > job.estimate)
            job.run = job.estimate;
        if (job_count == capacity)
            jobs = realloc(jobs, (capacity = 2 * capacity + 1024) * sizeof *jobs);
        jobs[job_count++] = job;
    }
}

static void start(const Job *job, long now)
{
    long at = running_count++;
    for (; at > 0 && running[at - 1].estimated_end > now + job->estimate; at--)
        running[at] = running[at - 1];
    running[at] = (Running){now + job->run, now + job->estimate, job->size};
    if (next_end < 0 || now + job->run < next_end)
        next_end = now + job->run;
    idle -= job->size;
    total_wait += (double)(now - job->submit);
}

static void finish(long now)
{
    long kept = 0;
    next_end = -1;
    for (long i = 0; i < running_count; i++) {
        if (running[i].end == now) {
            idle += running[i].size;
            continue;
        }
        if (next_end < 0 || running[i].end < next_end)
            next_end = running[i].end;
        running[kept++] = running[i];
    }
    running_count = kept;
}

static void schedule(long now)
{
    while (head < tail && queue[head].size <= idle)
        start(&queue[head++], now);
    if (tail - head < 2 || idle == 0)
        return;

    long extra = idle - queue[head].size, shadow = 0;
    for (long i = 0; i < running_count && (extra < 0 || running[i].estimated_end == shadow); i++) {
        extra += running[i].size;
        shadow = running[i].estimated_end;
    }
    long kept = head + 1;
    for (long i = kept; i < tail; i++) {
        int ends_in_time = now + queue[i].estimate <= shadow;
        if (queue[i].size <= idle && (ends_in_time || queue[i].size <= extra)) {
            extra -= ends_in_time ? 0 : queue[i].size;
            start(&queue[i], now);
        } else {
            queue[kept++] = queue[i];
        }
    }
    tail = kept;
}

int main(void)
{
    read_swf();
    queue = calloc(job_count + 1, sizeof *queue);
    running = calloc(job_count + 1, sizeof *running);
    for (long next = 0; next < job_count || running_count > 0;) {
        long now =
            next < job_count && (next_end < 0 || jobs[next].submit < next_end) ? jobs[next].submit : next_end;
        if (now == next_end)
            finish(now);
        while (next < job_count && jobs[next].submit == now)
            queue[tail++] = jobs[next++];
        schedule(now);
    }
    printf("%ld jobs, mean wait %.3f s\n", job_count, total_wait / (double)job_count);
    return 0;
}
