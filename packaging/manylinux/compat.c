/* What Rust, LLVM and libstdc++ use of a newer glibc, made from what glibc 2.28 has.
 * Few headers are included, since those of each release define these names in their own way. */

#include <stddef.h>
#include <sys/random.h>
#include <sys/syscall.h>

long syscall(long number, ...);

/* 2.30 */

int gettid(void) { return syscall(SYS_gettid); }

/* 2.32. Zero only rules out a short cut. */

char __libc_single_threaded = 0;

/* 2.33 */

#ifdef __x86_64__
enum { STAT_LAYOUT = 1 };
#else
enum { STAT_LAYOUT = 0 };
#endif

#define STAT_FAMILY(suffix)                                                                        \
  int __xstat##suffix(int, const char *, void *), __lxstat##suffix(int, const char *, void *);     \
  int __fxstat##suffix(int, int, void *), __fxstatat##suffix(int, int, const char *, void *, int); \
  int stat##suffix(const char *path, void *out) {                                                  \
    return __xstat##suffix(STAT_LAYOUT, path, out);                                                \
  }                                                                                                \
  int lstat##suffix(const char *path, void *out) {                                                 \
    return __lxstat##suffix(STAT_LAYOUT, path, out);                                               \
  }                                                                                                \
  int fstat##suffix(int file, void *out) { return __fxstat##suffix(STAT_LAYOUT, file, out); }      \
  int fstatat##suffix(int folder, const char *path, void *out, int flags) {                        \
    return __fxstatat##suffix(STAT_LAYOUT, folder, path, out, flags);                              \
  }
STAT_FAMILY()
STAT_FAMILY(64)

enum { HEAP_COUNTS = 10 };
struct narrow_counts { unsigned of[HEAP_COUNTS]; };
struct wide_counts { size_t of[HEAP_COUNTS]; };
struct narrow_counts mallinfo(void);

struct wide_counts mallinfo2(void) {
  struct narrow_counts narrow = mallinfo();
  struct wide_counts wide;
  for (int n = 0; n < HEAP_COUNTS; n++)
    wide.of[n] = narrow.of[n];
  return wide;
}

/* 2.36. It only makes names for temporary files, and seeds. */

unsigned arc4random(void) {
  unsigned value = 0;
  (void)!getrandom(&value, sizeof value, 0);
  return value;
}

/* 2.38. They differ only in reading the prefix 0b. */

#define BEFORE_C23(type, name)                                                                     \
  type old_##name(const char *, char **, int) __asm__(#name);                                      \
  type __isoc23_##name(const char *text, char **end, int base) {                                   \
    return old_##name(text, end, base);                                                            \
  }
BEFORE_C23(long, strtol)
BEFORE_C23(long long, strtoll)
BEFORE_C23(unsigned long, strtoul)
BEFORE_C23(unsigned long long, strtoull)
