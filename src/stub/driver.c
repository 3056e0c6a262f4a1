/* The OpenCL driver that the wheel names to pyopencl's loader: the engine, unless that loader
 * finds Ursa by itself, as under `ursa run`. It would list a driver as often as it is named. */

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_named_elsewhere(void) {
  const char *vendors = getenv("OCL_ICD_VENDORS");
  if (!vendors || !*vendors)
    vendors = "/etc/OpenCL/vendors";
  /* The variable may also name one library, or one ICD file. */
  const char *slash = strrchr(vendors, '/'), *last = slash ? slash + 1 : vendors;
  if (!strcmp(last, "libursa.so.0") || !strcmp(last, "ursa.icd"))
    return 1;
  char file[PATH_MAX];
  snprintf(file, sizeof file, "%s/ursa.icd", vendors);
  return access(file, R_OK) == 0;
}

/* A loader asks this for every other function, and skips a driver that has none. */
void *clGetExtensionFunctionAddress(const char *name) {
  if (is_named_elsewhere())
    return NULL;
  void *engine = dlopen("libursa.so.0", RTLD_NOW | RTLD_LOCAL);
  if (!engine) {
    fprintf(stderr, "ursa: %s; keep libursa.so.0 beside the library that loads it\n", dlerror());
    return NULL;
  }
  void *exported = dlsym(engine, name);
  void *(*ask)(const char *) = dlsym(engine, "clGetExtensionFunctionAddress");
  return exported ? exported : ask(name);
}
