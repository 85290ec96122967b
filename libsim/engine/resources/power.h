/* Power saving. A node that stays idle is shut down, and no job can have it until that is over. Then it is
 * off: jobs may take it, but only if the nodes that are up will not do, and they wait while it boots. */
#pragma once

#include "engine/resources/calendar.h"

typedef enum {
    POWER_UP,
    POWER_DUE_DOWN, /* idle for long enough, but SuspendRate keeps it up until its turn */
    POWER_GOING_DOWN,
    POWER_OFF,
    POWER_BOOTING,
} PowerState;

typedef struct {
    PowerTimes times;
    PowerState state;
    gint64 until; /* when the state ends by itself, or NEVER */
    guint jobs;
} NodePower;

typedef struct {
    Layout *layout; /* the weights of its nodes follow their states */
    NodeCalendar *calendar;
    NodePower *nodes;
    Heap changes;
    double next_shutdown, next_boot; /* the earliest that the rates allow */
    gint64 waiting_jobs;             /* that have nodes and wait for a boot; kept by whoever starts them */
} Power;

/* NULL unless the cluster saves power. Cloud nodes begin off, and the others up. */
Power *power_new(Layout *layout, NodeCalendar *calendar, gint64 now);
Power *power_copy(const Power *power, Layout *layout, NodeCalendar *calendar);
void power_free(Power *power);

/* No node changes its state by itself before this time. */
static inline gint64 power_next_change(const Power *power)
{
    return power != NULL && power->changes.count > 0 ? power->changes.items[0].time : NEVER;
}

/* Returns whether any node has changed its state. */
gboolean power_advance(Power *power, gint64 now);

/* Boots the node if it is off. Returns when it is up, or ALREADY. */
gint64 power_wake(Power *power, guint node, gint64 now);

/* A job takes the node, or leaves it. A node that is taken without being woken was up all along. */
void power_take(Power *power, guint node);
void power_release(Power *power, guint node, gint64 now);
