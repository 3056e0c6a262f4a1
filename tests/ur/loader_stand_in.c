/* Calls a getter, or urLoaderInit, from a library whose file name Ursa recognises. */

typedef int (*getter_t)(int version, void *table);

int call_getter(getter_t getter, int version, void *table) {
  volatile int result = getter(version, table); /* not a tail call: our frame must be seen */
  return result;
}

#ifdef BETWEEN_RELEASES
/* One that 2025.3 lacks, and two in another order than 2026.0 has. */
int urEnqueueKernelLaunchWithArgsExp(void) { return 1; }
int urEnqueueTimestampRecordingExp(void) { return 2; }
int urEnqueueCommandBufferExp(void) { return 3; }
#endif
