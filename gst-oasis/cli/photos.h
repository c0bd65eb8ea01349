#pragma once

#include "flags.h"

/* Prints a line for each photo: the answers to `form`, or without one its record. Returns the exit
 * status. */
int analyse_photos(const Arguments *arguments, OasisForm *form);
