/* The headers are plain C99, and the linked library serves them under the right names. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <ur_ddi.h>

int main(void) {
  ur_platform_dditable_t table;
  ur_adapter_handle_t adapter;
  ur_platform_handle_t platform;
  char name[16];
  if (urLoaderInit(0, NULL) || urAdapterGet(1, &adapter, NULL) ||
      urGetPlatformProcAddrTable(UR_API_VERSION_CURRENT, &table) ||
      table.pfnGet(adapter, 1, &platform, NULL) ||
      urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, sizeof name, name, NULL) ||
      urAdapterRelease(adapter) || urLoaderTearDown()) {
    fputs("a call failed\n", stderr);
    return 1;
  }
  if (!dlvsym(RTLD_DEFAULT, "urQueueFinish", "LIBUR_LOADER_0.12")) {
    fputs("the loader lacks upstream's symbol version\n", stderr);
    return 1;
  }
  if (dlsym(RTLD_DEFAULT, "clGetPlatformInfo")) {
    fputs("the engine's OpenCL exports would stand in for the ICD loader's\n", stderr);
    return 1;
  }
  return strcmp(name, "Ursa") != 0;
}
