/* cli/main.c: the program's entry. */
#include <signal.h>

#include "cli/commands.h"

int main(int argc, char **argv)
{
    /* A peer that hangs up is an error to handle, like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    return commands_run((const char *const *)argv + (argc > 0));
}
