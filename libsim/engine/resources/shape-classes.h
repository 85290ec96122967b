/* A class of shapes holds those that differ only by a little in CPUs and memory. If the least shape of a
 * class does not fit, no shape of the class does, so a queue of thousands of requests is ruled out by a few
 * tests. */
#pragma once

#include "engine/resources/shape.h"

/* Sets each shape's `least`. Where no job has the least shape of a class, that is added to `shapes`. */
void classify_shapes(GPtrArray *shapes);
