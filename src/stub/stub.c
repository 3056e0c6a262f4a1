/* A library whose every function jumps to the engine's function of the same name.
 * `link` defines ENTRY_POINTS as ENTRY(name) ENTRY(name) ...
 *
 * The engine is opened privately instead of being a dependency. As a dependency of a preloaded
 * library, its OpenCL exports would stand in for the system's ICD loader. */

#include <dlfcn.h>
#include <stdio.h>

#ifndef __x86_64__
#error "the jump below is written for x86-64"
#endif

/* Stands in for a function that the engine lacks, and for all if the engine is missing. */
static int uninitialized(void) { return 37; /* UR_RESULT_ERROR_UNINITIALIZED */ }

#define ENTRY(name)                                                                                \
  __attribute__((used)) static void *name##_target = (void *)uninitialized;                        \
  __asm__(".pushsection .text\n"                                                                   \
          ".globl " #name "\n"                                                                     \
          ".type " #name ", @function\n"                                                           \
          #name ": jmp *" #name "_target(%rip)\n"                                                  \
          ".size " #name ", . - " #name "\n"                                                       \
          ".popsection");
ENTRY_POINTS
#undef ENTRY

static void bind(void *engine, const char *name, void **target) {
  void *function = dlsym(engine, name);
  if (function)
    *target = function;
}

__attribute__((constructor)) static void open_engine(void) {
  void *engine = dlopen("libursa.so.0", RTLD_NOW | RTLD_LOCAL);
  if (!engine) {
    fprintf(stderr, "ursa: %s; keep libursa.so.0 beside the library that loads it\n", dlerror());
    return;
  }
#define ENTRY(name) bind(engine, #name, &name##_target);
  ENTRY_POINTS
}
