/* Calls a getter, or urLoaderInit, from a library whose file name Ursa recognises. */

typedef int (*getter_t)(int version, void *table);

int call_getter(getter_t getter, int version, void *table) {
  volatile int result = getter(version, table); /* not a tail call: our frame must be seen */
  return result;
}
