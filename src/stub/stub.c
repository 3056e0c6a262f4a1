/* A library whose every function jumps to the engine's function of the same name.
 * `link` defines ENTRY_POINTS as ENTRY(name) ENTRY(name) ...
 *
 * The engine is opened privately instead of being a dependency. As a dependency of a preloaded
 * library, its OpenCL exports would stand in for the system's ICD loader. */

#include <dlfcn.h>
#include <stdio.h>

#if defined __x86_64__
#define JUMP_THROUGH(pointer) "jmp *" pointer "(%rip)"
#elif defined __aarch64__
/* The calling convention leaves x16 to such jumps. */
#define JUMP_THROUGH(pointer) "adrp x16, " pointer "; ldr x16, [x16, :lo12:" pointer "]; br x16"
#else
#error "no jump is written for this CPU"
#endif

/* Stands in for a function that the engine lacks, and for all if the engine is missing. */
static int uninitialized(void) { return 37; /* UR_RESULT_ERROR_UNINITIALIZED */ }

#define ENTRY(name)                                                                                \
  __attribute__((used)) static void *name##_target = (void *)uninitialized;                        \
  __asm__(".pushsection .text\n"                                                                   \
          ".globl " #name "\n"                                                                     \
          ".type " #name ", @function\n"                                                           \
          ".balign 4\n"                                                                            \
          #name ": " JUMP_THROUGH(#name "_target") "\n"                                            \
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
