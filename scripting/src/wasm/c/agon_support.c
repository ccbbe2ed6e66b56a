/* Linked into every bot in C or C++. The linker sends calls of NAME to __wrap_NAME. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define IMPORT(name) __attribute__((import_module("agon"), import_name(name)))

#ifdef __cplusplus
extern "C" {
#endif

IMPORT("reserve") void agon_reserve(size_t bytes);
IMPORT("random") uint64_t agon_random(void);
IMPORT("fail") void agon_fail(const char *why, size_t bytes);

/* A bot lives on after its fuel ran out, so that must not happen halfway through the allocator. */
#define WHOLE(type, name, parameters, arguments, bytes)                                            \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    agon_reserve(bytes);                                                                           \
    return __real_##name arguments;                                                                \
  }

WHOLE(void *, malloc, (size_t size), (size), 0)
WHOLE(void, free, (void *block), (block), 0)
WHOLE(void *, calloc, (size_t count, size_t size), (count, size), count * size)
WHOLE(void *, realloc, (void *block, size_t size), (block, size), size)
WHOLE(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), 0)

/* Unless the bot seeds it, rand() follows the match's seed. */
static int is_seeded;
void __real_srand(unsigned seed);
int __real_rand(void);

void __wrap_srand(unsigned seed) {
  is_seeded = 1;
  __real_srand(seed);
}

int __wrap_rand(void) {
  if (!is_seeded) __wrap_srand((unsigned)agon_random());
  return __real_rand();
}

FILE *__wrap_fopen(const char *path, const char *mode) {
  static const char why[] = "bots cannot use files: #include your data, and printf to your log";
  (void)path, (void)mode;
  agon_fail(why, sizeof why - 1);
  return NULL;
}

#ifdef __cplusplus
}
#endif
