#include "commands.h"
#include "photos.h"

int command_describe(const Arguments *arguments)
{
    return analyse_photos(arguments, NULL);
}
