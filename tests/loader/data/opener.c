/* A library that, once its process has started, opens each name of OPENS (a leading + means
   RTLD_GLOBAL), lists all that is loaded, and ends the process. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void open_and_list(void)
{
  for (char* name = strtok(getenv("OPENS"), " "); name != NULL; name = strtok(NULL, " ")) {
    const int is_global = name[0] == '+';
    if (dlopen(name + is_global, RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL)) == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      _Exit(1);
    }
  }
  for (const struct link_map* map = _r_debug.r_map->l_next; map != NULL; map = map->l_next) {
    puts(map->l_name);
  }
  fflush(stdout);
  _Exit(0);
}
