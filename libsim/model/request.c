#include "model/request.h"

#include "base/quantity.h"

#include <string.h>

Totals request_totals(const Request *request)
{
    Totals totals = {.nodes = request->nodes_min, .cpus = request->cpus};
    gint64 nodes = MAX(1, request->nodes_min);
    gint64 times = 1;
    if (request->gpu_scope == GPUS_PER_NODE)
        times = nodes;
    else if (request->gpu_scope == GPUS_PER_TASK)
        times = MAX(request->tasks, nodes);
    for (int i = 0; i < MAX_GPU_TYPES; i++)
        totals.gpus[i] =
            (GpuCount){request->gpus[i].type, (gint32)MIN(request->gpus[i].count * times, MAX_COUNT)};

    const gint64 units[] = {
        [MEMORY_PER_JOB] = 1,           [MEMORY_PER_NODE] = nodes,
        [MEMORY_PER_CPU] = totals.cpus, [MEMORY_PER_GPU] = count_gpus(totals.gpus),
        [MEMORY_WHOLE_NODE] = 0,
    };
    totals.mem_mb =
        (gint64)MIN((double)request->mem_mb * (double)units[request->mem_scope], (double)MAX_MEM_MB);
    return totals;
}

Totals request_held(const Request *request)
{
    Totals asked = request_totals(request);
    Totals held = request->held;
    if (held.nodes == 0)
        held.nodes = asked.nodes;
    if (held.cpus == 0)
        held.cpus = asked.cpus;
    if (held.mem_mb == 0)
        held.mem_mb = asked.mem_mb;
    if (held.gpus[0].count == 0)
        memcpy(held.gpus, asked.gpus, sizeof held.gpus);
    return held;
}
