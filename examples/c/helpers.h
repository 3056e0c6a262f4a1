// What most programs on the Unified Runtime C API need: error checks, a device, and a build.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ur_api.h>

static ur_adapter_handle_t adapter;

static void fail(const char *what, const char *why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

static void check(ur_result_t result, const char *call) {
  if (result == UR_RESULT_SUCCESS) return;
  const char *cause = "failed";
  int32_t code;
  urAdapterGetLastError(adapter, &cause, &code);
  fail(call, cause);
}
#define CHECK(call) check(call, #call)

static ur_device_handle_t open_device(void) {
  ur_platform_handle_t platform;
  ur_device_handle_t device;
  char name[256];
  CHECK(urLoaderInit(0, NULL));
  CHECK(urAdapterGet(1, &adapter, NULL));
  CHECK(urPlatformGet(adapter, 1, &platform, NULL));
  CHECK(urDeviceGet(platform, UR_DEVICE_TYPE_CPU, 1, &device, NULL));
  CHECK(urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, sizeof name, name, NULL));
  printf("Device:    %s\n", name);
  return device;
}

static void print_build_log(ur_program_handle_t program, ur_device_handle_t device) {
  size_t size;
  CHECK(urProgramGetBuildInfo(program, device, UR_PROGRAM_BUILD_INFO_LOG, 0, NULL, &size));
  char *log = malloc(size);
  CHECK(urProgramGetBuildInfo(program, device, UR_PROGRAM_BUILD_INFO_LOG, size, log, NULL));
  printf("Build log: %s\n", *log ? log : "(nothing to report)");
  free(log);
}

static ur_program_handle_t build(ur_context_handle_t context, ur_device_handle_t device,
                                 const char *path) {
  static char module[1 << 24];
  FILE *file = fopen(path, "rb");
  if (!file) fail(path, "cannot open it");
  const size_t size = fread(module, 1, sizeof module, file);
  fclose(file);

  ur_program_handle_t program;
  CHECK(urProgramCreateWithIL(context, module, size, NULL, &program));
  const ur_result_t built = urProgramBuild(context, program, "");
  print_build_log(program, device);
  check(built, "urProgramBuild");
  return program;
}
