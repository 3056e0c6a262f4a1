/* The parts of libstdc++ that the engine cannot take from its archive. */

#include <stdlib.h>

/* `new (std::nothrow)`. The engine defines the plain `new` by it (crates/llvm/src/failure.rs), and
 * libstdc++ would define it by the plain one. */

void *_ZnwmRKSt9nothrow_t(size_t bytes, const void *tag) {
  (void)tag;
  return malloc(bytes ? bytes : 1);
}

void *_ZnamRKSt9nothrow_t(size_t bytes, const void *tag) { return _ZnwmRKSt9nothrow_t(bytes, tag); }

/* libstdc++ would insist on glibc's function, which the engine hides from itself (build.rs). */

__attribute__((weak, visibility("default"))) int __cxa_thread_atexit_impl(void *, void *, void *);

int __cxa_thread_atexit(void *destructor, void *object, void *file) {
  return __cxa_thread_atexit_impl ? __cxa_thread_atexit_impl(destructor, object, file) : 0;
}
