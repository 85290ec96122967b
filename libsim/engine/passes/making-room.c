/* Choosing which running jobs to stop so that a waiting one can start. */
#include "engine/jobs/by-service.h"
#include "engine/jobs/clearing.h"
#include "engine/jobs/stops.h"
#include "engine/passes/state.h"

struct RoomMaking {
    Clearing *clearing;
    GPtrArray *victims;  /* entries */
    GPtrArray *awaiting; /* the entries for which jobs are being stopped in this pass */
    Amount *promised;    /* to those: a vector for each node */
};

/* The jobs that may be stopped: those of an array or, without one, all that have had so much service. */
typedef struct {
    const GPtrArray *array;
    guint place;
    gint64 least_service_s;
} Candidates;

static RoomMaking *room_making_new(const Replay *replay)
{
    RoomMaking *making = g_new(RoomMaking, 1);
    *making = (RoomMaking){clearing_new(replay, NULL, 0), g_ptr_array_new(), g_ptr_array_new(),
                           g_new0(Amount, (gsize)replay->layout->node_count * replay->layout->width)};
    return making;
}

void room_making_free(RoomMaking *making)
{
    clearing_free(making->clearing);
    g_ptr_array_unref(making->victims);
    g_ptr_array_unref(making->awaiting);
    g_free(making->promised);
    g_free(making);
}

void room_making_rewind(RoomMaking *making)
{
    const Layout *layout = making->clearing->replay->layout;
    if (making->awaiting->len > 0)
        memset(making->promised, 0, (gsize)layout->node_count * layout->width * sizeof(Amount));
    making->awaiting->len = 0;
}

static const QueueEntry *next_candidate(Replay *replay, Candidates *candidates)
{
    if (candidates->array == NULL)
        return by_service_next(replay, candidates->least_service_s);
    return candidates->place < candidates->array->len ? candidates->array->pdata[candidates->place++] : NULL;
}

static const QueueEntry *next_victim(Replay *replay, Candidates *candidates, const GPtrArray *victims)
{
    for (const QueueEntry *entry; (entry = next_candidate(replay, candidates)) != NULL;)
        if (can_be_stopped(replay, entry) &&
            (candidates->array == NULL || !g_ptr_array_find((GPtrArray *)victims, entry, NULL)))
            return entry;
    return NULL;
}

/* What will be free once the jobs that are stopping have left, and is not yet promised. */
static void begin_clearing(const Replay *replay, RoomMaking *making)
{
    Clearing *clearing = making->clearing;
    clearing_begin(clearing);
    const RunningJob *running = NULL;
    for (guint place = 0; (running = get_stopping_job(replay, place)) != NULL; place++)
        clearing_remove_job(clearing, running);
    gsize count = making->awaiting->len > 0 ? (gsize)replay->layout->node_count * replay->layout->width : 0;
    for (gsize i = 0; i < count; i++)
        clearing->rooms[i] = MAX(0, clearing->rooms[i] - making->promised[i]);
    clearing_count_offers(clearing);
}

static gboolean waits_for_stopping_job(const Replay *replay, const Clearing *clearing)
{
    const RunningJob *running = NULL;
    for (guint place = 0; (running = get_stopping_job(replay, place)) != NULL; place++)
        if (count_chosen_nodes(clearing, running) > 0)
            return TRUE;
    return FALSE;
}

/* Fills in the victims and the clearing's chosen nodes. A job that fits with nobody gone lacks something else
 * than room. */
static gboolean choose_victims(Replay *replay, RoomMaking *making, Candidates *candidates)
{
    Clearing *clearing = making->clearing;
    GPtrArray *victims = making->victims;
    victims->len = 0;
    const QueueEntry *next = next_victim(replay, candidates, victims);
    if (next == NULL && get_stopping_job(replay, 0) == NULL)
        return FALSE;
    begin_clearing(replay, making);
    if (clearing_adds_up(clearing) && clearing_fits(clearing))
        return waits_for_stopping_job(replay, clearing);
    for (; next != NULL; next = next_victim(replay, candidates, victims)) {
        g_ptr_array_add(victims, (gpointer)next);
        if (clearing_try_without(clearing, next->running))
            break;
    }
    for (guint i = next != NULL ? victims->len - 1 : 0; i-- > 0;)
        if (clearing_spare(clearing, ((const QueueEntry *)victims->pdata[i])->running))
            g_ptr_array_remove_index(victims, i);
    return next != NULL;
}

static void promise_room(const Replay *replay, RoomMaking *making, const QueueEntry *entry)
{
    const Layout *layout = replay->layout;
    const Clearing *clearing = making->clearing;
    g_ptr_array_add(making->awaiting, (gpointer)entry);
    for (guint i = 0; i < clearing->chosen.count; i++) {
        const Offer *offer = &clearing->chosen.items[i];
        gsize at = (gsize)offer->node * layout->width;
        Amount taken[MAX_WIDTH];
        take_offer(layout, entry->shape, offer, clearing->rooms + at, NULL, taken, &(Totals){0});
        amounts_add(making->promised + at, taken, layout->width);
    }
}

static gboolean make_room(GpusimPass *pass, const QueueEntry *entry, Candidates candidates)
{
    Replay *replay = pass->replay;
    if (pass->fault != NULL || !pass_competes(pass, entry) || entry->is_component ||
        pass->partitions[entry->shape->partition].skips_unstartable)
        return FALSE;
    if (pass->room_making == NULL)
        pass->room_making = room_making_new(replay);
    RoomMaking *making = pass->room_making;
    if (g_ptr_array_find(making->awaiting, entry, NULL))
        return TRUE;
    fit_cache_flush_plans(pass->cache, NULL);
    JobSearch own;
    job_search_init(&own, pass, entry);
    making->clearing->search = own.search;
    gboolean has_victims = choose_victims(replay, making, &candidates);
    making->clearing->search.ranking = NULL; /* which lasts only as long as `own` */
    if (!has_victims || !clearing_keeps_limits(making->clearing, entry))
        return FALSE;

    const GPtrArray *victims = making->victims;
    if (victims->len > 0 && stop_in_pass(pass, (const QueueEntry *const *)victims->pdata, victims->len) &&
        gpusim_pass_try_start(pass, entry))
        return TRUE;
    promise_room(replay, making, entry);
    gpusim_pass_reserve(pass, entry);
    return TRUE;
}

gboolean gpusim_pass_make_room(GpusimPass *pass, const GpusimJob *job, const GPtrArray *candidates)
{
    return candidates != NULL && make_room(pass, job, (Candidates){.array = candidates});
}

gboolean gpusim_pass_make_room_by_service(GpusimPass *pass, const GpusimJob *job, gint64 least_service_s)
{
    by_service_rewind(pass->replay);
    return make_room(pass, job, (Candidates){.least_service_s = least_service_s});
}
