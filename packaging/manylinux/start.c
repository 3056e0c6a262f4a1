/* Since glibc 2.34 the start-up code no longer passes a function that runs a program's constructors, and
 * the older glibc does not run them itself. */

typedef void Constructor(int, char **, char **);
extern Constructor *const __init_array_start[] __attribute__((weak, visibility("hidden")));
extern Constructor *const __init_array_end[] __attribute__((weak, visibility("hidden")));

static void construct(int count, char **words, char **variables) {
  for (Constructor *const *next = __init_array_start; next != __init_array_end; next++)
    (*next)(count, words, variables);
}

int __real___libc_start_main(void *, int, char **, Constructor *, void *, void *, void *);

int __wrap___libc_start_main(void *entry, int count, char **words, Constructor *init, void *fini,
                             void *loader_fini, void *stack_end) {
  return __real___libc_start_main(entry, count, words, init ? init : construct, fini, loader_fini,
                                  stack_end);
}
