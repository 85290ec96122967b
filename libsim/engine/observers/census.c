/* The census looks at every `step_s`-th second, and takes what it sees to last until the next look. It begins
 * with a step of one, which is exact, and lengthens it whenever looking has become too much work. */
#include "engine/observers/census.h"

#include "base/words.h"
#include "engine/jobs/archive.h"
#include "engine/observers/idle.h"
#include "engine/resources/choice.h"

enum {
    LOOKS = 16000,       /* over the rest of the trace, once the step has been lengthened */
    LEAST_LOOKS = 2000,  /* at one length of step, before it is lengthened again */
    EXACT_WORK = 500000, /* in nodes and waiting jobs looked at */
    WORK_OF_A_LOOK = 50, /* which bounds the tallies' size too */
    SAMPLED_FRONT = 32,  /* so many batches are then looked at one by one, and the others by subqueue */
};

typedef struct {
    gint64 as_of;
    gboolean has_room;
} Fit;

struct Census {
    const GpusimPass *pass;
    const Replay *replay;
    Tallies *tallies;
    NodeCalendar calendar; /* the engine's lag while nothing waits */
    IdleGpus idle;
    GArray *demands; /* of Demand */
    GArray *tails;   /* of QueueTail */
    GPtrArray *put_off;
    Fit *fits; /* by shape */
    Offers offers;

    gint64 next_look, step_s;
    gint64 looks, work;
};

/* Gives the census what it needs only during a look. */
static void equip(Census *census, const Replay *replay, const GpusimPass *pass)
{
    guint shape_count = replay->admission->shapes->len;
    census->pass = pass;
    census->replay = replay;
    census->tallies = replay->schedule->tallies;
    census->demands = g_array_new(FALSE, FALSE, sizeof(Demand));
    census->tails = g_array_new(FALSE, FALSE, sizeof(QueueTail));
    census->put_off = g_ptr_array_new();
    census->offers.items = g_new(Offer, replay->layout->node_count + 1);
    census->fits = g_new(Fit, shape_count);
    for (guint i = 0; i < shape_count; i++)
        census->fits[i].as_of = GPUSIM_NO_TIME;
    idle_gpus_init(&census->idle, replay->occupancy, &census->calendar, shape_count);
}

Census *census_new(const Replay *replay, const GpusimPass *pass)
{
    Census *census = g_new(Census, 1);
    *census = (Census){.next_look = replay->now, .step_s = 1};
    replay->schedule->tallies = tallies_new();
    replay->schedule->tallies->from = replay->schedule->tallies->to = replay->now;
    node_calendar_init(&census->calendar, replay->layout);
    equip(census, replay, pass);
    return census;
}

Census *census_copy(const Census *census, const Replay *replay, const GpusimPass *pass)
{
    if (census == NULL)
        return NULL;
    Census *copy = copy_struct(census);
    node_calendar_copy(&copy->calendar, &census->calendar, replay->layout);
    equip(copy, replay, pass);
    return copy;
}

void census_free(Census *census)
{
    idle_gpus_clear(&census->idle);
    node_calendar_clear(&census->calendar);
    g_array_unref(census->demands);
    g_array_unref(census->tails);
    g_ptr_array_unref(census->put_off);
    g_free(census->fits);
    g_free(census->offers.items);
    g_free(census);
}

static gboolean has_room(Census *census, const Shape *shape, gint64 now)
{
    Fit *fit = &census->fits[shape->index];
    if (fit->as_of == now)
        return fit->has_room;
    Offers *offers = &census->offers;
    occupancy_gather(census->replay->occupancy, shape, G_MAXUINT, offers);
    guint gathered = offers->count;
    offers->count = 0;
    for (guint i = 0; i < gathered; i++)
        if (node_is_open(&census->calendar, offers->items[i].node, shape, now, now + 1))
            offers->items[offers->count++] = offers->items[i];
    census->work += gathered;
    *fit = (Fit){now, offers_suffice(census->replay->layout, shape, offers)};
    return fit->has_room;
}

/* Jobs that are alike wait together. A job with several partitions is counted at its first entry. */
static void count_waiting(Census *census, const QueueEntry *entry, Spell spell)
{
    const Check *limit = NULL;
    gboolean competes = FALSE;
    gboolean fits = FALSE;
    guint first_demand = census->demands->len;
    census->work++;
    if (entry != first_entry_of(entry))
        return;
    for (const QueueEntry *each = entry; each->job == entry->job; each++) {
        if (!node_calendar_is_open_for(&census->calendar, each->shape, spell.from))
            continue;
        const Check *check = pass_find_limit(census->pass, each->batch);
        if (check != NULL && (competes || limit != NULL))
            continue;
        if (check == NULL && !competes) /* what stops it in another partition no longer matters */
            g_array_set_size(census->demands, first_demand);
        limit = check;
        competes |= check == NULL;
        fits = fits || (check == NULL && has_room(census, each->shape, spell.from));
        demands_add(census->demands, each->shape, census->demands->len == first_demand ? spell.count : 0,
                    planned_length_s(each->batch->planned_s), check != NULL);
    }
    const char *reason = fits            ? "Priority"
                         : competes      ? "Resources"
                         : limit != NULL ? limit->reason
                                         : "Reservation";
    spells_add(tallies_pending(census->tallies, reason), spell);
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(QueueEntry *const *)a, *(QueueEntry *const *)b);
}

/* A job over a limit on submitted jobs is not in the queue, though it waits. */
static void count_put_off(Census *census, Spell spell)
{
    const Limits *limits = &census->replay->admission->limits;
    g_ptr_array_set_size(census->put_off, 0);
    for (guint i = 1; i < limits->counters->len; i++, census->work++)
        for (const GList *link = g_array_index(limits->counters, Counter, i).put_off.head; link != NULL;
             link = link->next) {
            QueueEntry *entry = archive_fetch(census->replay, GPOINTER_TO_UINT(link->data));
            if (!(entry->awaits & ~AWAITS_SUBMISSION))
                g_ptr_array_add(census->put_off, entry);
        }
    g_ptr_array_sort(census->put_off, compare_entries);

    for (guint i = 0; i < census->put_off->len; i++, census->work++) {
        const QueueEntry *entry = g_ptr_array_index(census->put_off, i);
        const Check *check = limits_check_submission(limits, replay_client(census->replay, entry));
        demands_add(census->demands, entry->shape, 1, 1, TRUE);
        spells_add(tallies_pending(census->tallies, check != NULL ? check->reason : "Priority"),
                   (Spell){spell.from, spell.to, 1});
    }
}

static void count_queue(Census *census, gint64 from, gint64 to)
{
    Queue *queue = census->replay->queue;
    guint front = census->tallies->sampled ? SAMPLED_FRONT : G_MAXUINT;
    const Batch *batch = NULL;
    for (guint position = 0; position < front && (batch = queue_get(queue, position)) != NULL; position++)
        count_waiting(census, batch->first, (Spell){from, to, batch->waiting});
    if (batch == NULL)
        return;
    queue_list_tails(queue, batch, census->tails);
    for (guint i = 0; i < census->tails->len; i++) {
        const QueueTail *tail = &g_array_index(census->tails, QueueTail, i);
        count_waiting(census, tail->first->first, (Spell){from, to, (gint64)tail->entries});
    }
}

static void look(Census *census, gint64 from, gint64 to)
{
    const Replay *replay = census->replay;
    g_array_set_size(census->demands, 0);
    count_queue(census, from, to);
    if (replay->admission->limits.any)
        count_put_off(census, (Spell){from, to, 0});
    if (replay->power != NULL && replay->power->waiting_jobs > 0)
        spells_add(tallies_pending(census->tallies, "Configuring"),
                   (Spell){from, to, replay->power->waiting_jobs});

    gint64 gpus[IDLE_CAUSES] = {0};
    census->work += WORK_OF_A_LOOK + idle_gpus_explain(&census->idle, census->demands, from, gpus);
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        spells_add(census->tallies->idle[cause], (Spell){from, to, gpus[cause]});
}

/* Whether looks at this step would keep in time with timers, days or weeks. */
static gboolean keeps_time(gint64 step_s)
{
    return step_s % 2 == 0 || step_s % 3 == 0 || step_s % 5 == 0 || step_s % 7 == 0;
}

static gint64 last_submit(const Census *census)
{
    const GpusimTrace *trace = census->replay->trace;
    return trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit;
}

static void lengthen_step(Census *census)
{
    census->step_s = MAX(4 * census->step_s, (last_submit(census) - census->next_look) / LOOKS);
    while (keeps_time(census->step_s))
        census->step_s++;
    census->looks = census->work = 0;
    census->tallies->sampled = TRUE;
}

static gboolean has_worked_enough(const Census *census)
{
    return census->tallies->sampled
               ? census->looks > (census->next_look < last_submit(census) ? LOOKS : LEAST_LOOKS)
               : census->work > EXACT_WORK;
}

void census_observe(Census *census, gint64 until)
{
    while (census->next_look < until) {
        if (has_worked_enough(census))
            lengthen_step(census);
        gint64 from = census->next_look;
        if (from >= census->calendar.next_change)
            node_calendar_advance(&census->calendar, from);
        gint64 unchanged_s = MIN(until, census->calendar.next_change) - from;
        census->next_look += (unchanged_s + census->step_s - 1) / census->step_s * census->step_s;
        look(census, from, census->next_look);
        census->looks++;
        census->tallies->to = census->next_look;
    }
}
