/* Linked into every bot in C or C++. The linker sends calls of NAME to __wrap_NAME. */
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define IMPORT(name) __attribute__((import_module("agon"), import_name(name)))

#ifdef __cplusplus
extern "C" {
#endif

IMPORT("allocator") void agon_before_allocator(size_t size, size_t touched, int frees);
IMPORT("random") uint64_t agon_random(void);
IMPORT("fail") void agon_fail(const char *why, size_t bytes);

/* A bot lives on after its fuel ran out, so that must not happen halfway through the allocator.
   The host also lends fuel here for growing a large container. */
#define ANNOUNCED(type, name, parameters, arguments, size, touched, frees)                         \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    agon_before_allocator(size, touched, frees);                                                   \
    return __real_##name arguments;                                                                \
  }

static size_t kept_bytes(void *block, size_t size) {
  size_t old_size = malloc_usable_size(block);
  return old_size < size ? old_size : size;
}

static size_t product(size_t count, size_t size) {
  size_t bytes;
  return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

ANNOUNCED(void *, malloc, (size_t size), (size), size, 0, 0)
ANNOUNCED(void, free, (void *block), (block), 0, 0, block != NULL)
ANNOUNCED(void *, calloc, (size_t count, size_t size), (count, size), product(count, size),
          count * size, 0)
ANNOUNCED(void *, realloc, (void *block, size_t size), (block, size), size, kept_bytes(block, size),
          block != NULL)
ANNOUNCED(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), size, 0, 0)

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
