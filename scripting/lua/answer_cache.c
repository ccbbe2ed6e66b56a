/* Answers of the host that Lua may give again by itself, at the same price.

   A key goes by its arguments' serial numbers and not by their addresses, so the same ones
   are cached in every run of a match. An answer is not kept from the collector: all are forgotten
   before it sweeps. */

#define CACHE_BITS 12

typedef struct CacheKey {
  uint64_t arguments;
  /* The request and the arguments' types. */
  uint32_t signature;
} CacheKey;

typedef struct CachedAnswer {
  uint64_t arguments;
  uint32_t signature, generation;
  Value value;
  uint32_t price;
  lu_byte type;
} CachedAnswer;

typedef struct AnswerCache {
  /* An answer holds while its generation is one of these two. Each new generation has a higher number. */
  uint32_t match, decision;
  /* A newer answer replaces an older one in the same slot. */
  CachedAnswer slots[1 << CACHE_BITS];
} AnswerCache;

static inline void forget_decision(AnswerCache *cache) { cache->decision++; }

static void forget_all(AnswerCache *cache) {
  cache->match = cache->decision + 1;
  cache->decision += 2;
}

/* Between matches, where starting the numbers again changes nothing. */
static void reset_cache(AnswerCache *cache) {
  if (cache->decision > UINT32_MAX / 2) memset(cache, 0, sizeof *cache);
  forget_all(cache);
}

/* Makes this the key's argument number `index`. False if it is a value that may change. */
static agon_inline int add_argument(CacheKey *key, const TValue *argument, int index) {
  uint32_t number;
  if ((ttistable(argument) && hvalue(argument)->frozen) || ttisshrstring(argument))
    number = gcvalue(argument)->serial;
  else if (ttisinteger(argument) && ivalue(argument) == (int32_t)ivalue(argument))
    number = (uint32_t)ivalue(argument);
  else
    return 0;
  key->arguments |= (uint64_t)number << 32 * index;
  key->signature |= (uint32_t)rawtt(argument) << (16 + 8 * index);
  return 1;
}

/* False unless the request is for a member, with few arguments that never change. */
static agon_inline int make_key(CacheKey *key, int request, const TValue *arguments,
                              size_t count) {
  *key = (CacheKey){0, (uint32_t)request};
  return count <= 2 && key->signature <= UINT16_MAX &&
         (count < 1 || add_argument(key, &arguments[0], 0)) &&
         (count < 2 || add_argument(key, &arguments[1], 1));
}

/* Keys about one thing get neighbouring slots, which share lines of the CPU's cache. */
static agon_inline CachedAnswer *slot_for(AnswerCache *cache, CacheKey key) {
  uint32_t first = (uint32_t)key.arguments, second = key.arguments >> 32;
  uint32_t subject = first + (key.signature >> 24 != 0 ? key.signature * 4099 : 0);
  uint32_t slot = (subject * 0x9e3779b1u >> (32 - CACHE_BITS)) + second + key.signature;
  return &cache->slots[slot % (1 << CACHE_BITS)];
}

static inline int is_hit(const AnswerCache *cache, const CachedAnswer *slot, CacheKey key) {
  return slot->arguments == key.arguments && slot->signature == key.signature &&
         (slot->generation == cache->match || slot->generation == cache->decision);
}
