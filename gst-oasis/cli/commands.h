/* The subcommands. Each returns the exit status. */
#pragma once

#include "flags.h"

int command_describe(const Arguments *arguments);
int command_fetch(const Arguments *arguments);
int command_form(const Arguments *arguments);
int command_info(const Arguments *arguments);
int command_watch(const Arguments *arguments);
