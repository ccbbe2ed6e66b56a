/* A bot's memory: capped, charged for, and reset between matches by copying.

   A Lua state is set up once, wholly inside `base`, and `agon_seal` keeps an image of it. Copying
   the image back to the same address gives a fresh state, much faster than building one. */

#define SIZE_STEP 16
#define SMALL 512
#define CHUNK (64 << 10)
/* Bytes that one unit of fuel allocates, and later collects. */
#define BYTES_PER_UNIT 16
/* A collection is not worth starting for less garbage than this. */
#define LEAST_GARBAGE (128 << 10)
/* Arrays of more bytes than this are paid for with credit: see growth.c. */
#define LARGE_ARRAY (4 << 10)
/* Bytes that one unit of fuel goes through in a full collection. */
#define COLLECTED_PER_UNIT 32
/* The highest price at which `collectgarbage()` is paid for with fuel. */
#define CHEAP_COLLECTION 100000

/* The header of whatever comes from `malloc`: a large block, or a chunk of small ones. */
typedef struct Block {
  struct Block *previous, *next;
} Block;

typedef struct LuaHeap {
  /* The unused rest of the newest chunk, and a list of freed blocks for each small size. */
  char *next, *end;
  void *freed[SMALL / SIZE_STEP + 1];
  /* The bytes in use, garbage included, and how many of them the bot may hold on to. */
  size_t used, limit;
  /* When `used` would pass this, a full collection finds out what the bot holds. Near the limit it
     is `slack` above what the bot held last time, or there would be a collection at every step. */
  size_t next_check, slack;
  GrowthCredit credit;
  /* NULL until the state is built. */
  global_State *owner;
  /* Bytes from `malloc`. Freed small blocks serve only their own size, so this has a cap too. */
  size_t taken;
  Block blocks;
  char *base, *image;
  size_t base_size, image_size, image_used;
  AnswerCache cache;
} LuaHeap;

#define size_class(size) (((size) + SIZE_STEP - 1) / SIZE_STEP)

/* Ends the process in Rust's words if the system had no memory, so that its parent knows why. */
static void *or_abort(void *memory) {
  if (memory != NULL) return memory;
  fputs("memory allocation of a Lua block failed\n", stderr);
  abort();
}

static void *link_block(LuaHeap *heap, Block *block, size_t size) {
  or_abort(block);
  block->previous = &heap->blocks;
  block->next = heap->blocks.next;
  block->next->previous = heap->blocks.next = block;
  heap->taken += size;
  return block + 1;
}

static Block *unlink_block(LuaHeap *heap, void *memory, size_t size) {
  Block *block = (Block *)memory - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  heap->taken -= size;
  return block;
}

static int is_own_block(const LuaHeap *heap, const void *memory, size_t size) {
  return size > SMALL && (uintptr_t)memory - (uintptr_t)heap->base >= heap->base_size;
}

static inline void *new_block(LuaHeap *heap, size_t size) {
  size_t rounded = size_class(size) * SIZE_STEP;
  if (l_likely(size <= SMALL)) {
    void **block = heap->freed[size_class(size)];
    if (l_likely(block != NULL)) {
      heap->freed[size_class(size)] = *block;
      return block;
    }
  } else if (heap->image != NULL) {
    return link_block(heap, malloc(sizeof(Block) + size), size);
  }
  if (l_unlikely((size_t)(heap->end - heap->next) < rounded)) {
    size_t chunk = rounded > CHUNK ? rounded : CHUNK;
    heap->next = link_block(heap, malloc(sizeof(Block) + chunk), chunk);
    heap->end = heap->next + chunk;
  }
  heap->next += rounded;
  return heap->next - rounded;
}

static inline void free_block(LuaHeap *heap, void *memory, size_t size) {
  if (l_likely(size <= SMALL)) {
    *(void **)memory = heap->freed[size_class(size)];
    heap->freed[size_class(size)] = memory;
  } else if (heap->image != NULL && is_own_block(heap, memory, size)) {
    free(unlink_block(heap, memory, size));
  }
}

static inline int fits(const LuaHeap *heap, size_t more, size_t most) {
  return more <= most && heap->used <= most - more && heap->taken / 2 <= heap->limit;
}

/* Lua cannot collect while it moves a stack, so garbage must not make that fail. The next
   allocation does the check that is due. */
static int may_pass_check(const LuaHeap *heap, size_t more) {
  return heap->owner->gcstopem && fits(heap, more, heap->limit + heap->limit / 2);
}

static void *allocate(void *context, void *old, size_t old_size, size_t size) {
  LuaHeap *heap = context;
  /* For a new block, Lua passes the type of the object in place of a size, and 0 for an array. */
  int is_array = old != NULL || old_size == 0;
  if (old == NULL) old_size = 0;
  if (size == 0) {
    if (old != NULL) free_block(heap, old, old_size);
    heap->used -= old_size;
    return NULL;
  }
  int may_refuse = size > old_size && !meter.in_host;
  if (l_unlikely(!fits(heap, size - old_size, heap->next_check) && may_refuse) &&
      !may_pass_check(heap, size - old_size)) {
    meter.fuel_refused |= meter.fuel < 0;
    return NULL;
  }
  int64_t price = 1 + size / BYTES_PER_UNIT, credit_taken = 0;
  if (l_unlikely(size > LARGE_ARRAY) && is_array)
    credit_taken = pay_with_credit(&heap->credit, heap->used, price);
  else
    charge(price);
  if (l_unlikely(meter.fuel < 0 && size > CHUNK && may_refuse)) {
    heap->credit.units += credit_taken;
    meter.fuel_refused = 1;
    return NULL;
  }
  heap->used += size - old_size;
  if (old == NULL) return new_block(heap, size);
  if (size > SMALL && heap->image != NULL && is_own_block(heap, old, old_size))
    return link_block(heap, realloc(unlink_block(heap, old, old_size), sizeof(Block) + size), size);
  void *memory = new_block(heap, size);
  memcpy(memory, old, old_size < size ? old_size : size);
  free_block(heap, old, old_size);
  return memory;
}

#define heap_of(g) ((LuaHeap *)(g)->ud)

/* False for a state that `mlua` made, which compiles scripts and has Rust's allocator. */
#define runs_a_bot(g) ((g)->frealloc == allocate)

/* When the next collection starts: early enough that garbage does not fill the bot's memory, and
   late enough that the price of allocation covers it. */
static l_mem agon_threshold(global_State *g, l_mem usual) {
  if (!runs_a_bot(g)) return usual;
  LuaHeap *heap = heap_of(g);
  l_mem held = g->GCestimate, limit = heap->limit;
  if (held < limit / 2) heap->next_check = limit;
  l_mem garbage = held < limit / 2 ? (limit - held) / 2 : limit / 4;
  if (garbage > usual - held) garbage = usual - held;
  return held + (garbage > LEAST_GARBAGE ? garbage : LEAST_GARBAGE);
}

/* Collects all garbage, and says whether the bot may then hold `more` bytes. The allocations since
   the last check have paid for this one, unless it fails. */
static int agon_make_room(lua_State *L, size_t more) {
  if (!runs_a_bot(G(L))) return 0;
  LuaHeap *heap = heap_of(G(L));
  if (more <= heap->limit) {
    luaC_fullgc(L, 1);
    heap->next_check = heap->limit;
    if (fits(heap, more, heap->limit)) {
      size_t held = heap->used + more, most_slack = heap->limit / 4;
      if (held + heap->slack > heap->limit) heap->next_check = held + heap->slack;
      /* A bot that only grows is stopped close to its limit; one that stays near it gets room. */
      if (held + most_slack > heap->limit)
        heap->slack = heap->slack < most_slack / 4 ? heap->slack * 4 : most_slack;
      return 1;
    }
    charge(heap->used / COLLECTED_PER_UNIT);
  }
  meter.memory_refused = 1;
  return 0;
}

/* Serves `collectgarbage()`. A large heap is collected only if the credit covers it, since the
   price could be a whole decision's fuel and the collector runs by itself anyway. */
static void agon_collect(lua_State *L) {
  if (runs_a_bot(G(L))) {
    LuaHeap *heap = heap_of(G(L));
    int64_t price = heap->used / COLLECTED_PER_UNIT;
    earn_credit(&heap->credit, heap->used);
    if (price <= CHEAP_COLLECTION) charge(price);
    else if (price <= heap->credit.units) heap->credit.units -= price;
    else return;
  }
  luaC_fullgc(L, 0);
}

static void agon_pay_for_weak_keys(global_State *g, size_t slots) {
  if (runs_a_bot(g)) pay_with_credit(&heap_of(g)->credit, heap_of(g)->used, slots / 2);
}

static void agon_before_sweep(global_State *g) {
  if (runs_a_bot(g)) forget_all(&heap_of(g)->cache);
}

static void free_blocks(LuaHeap *heap) {
  while (heap->blocks.next != &heap->blocks) free(unlink_block(heap, heap->blocks.next + 1, 0));
  heap->taken = 0;
}

/* A state with the libraries that bots have, whose set-up may use `base_size` bytes. */
lua_State *agon_open(size_t base_size) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
      {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
      {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8}};
  LuaHeap *heap = or_abort(calloc(1, sizeof(LuaHeap)));
  heap->base = or_abort(malloc(base_size));
  heap->next = heap->base;
  heap->end = heap->base + base_size;
  heap->base_size = base_size;
  heap->blocks.next = heap->blocks.previous = &heap->blocks;
  heap->next_check = heap->limit = SIZE_MAX / 4;
  meter.fuel = INT64_MAX;
  lua_State *L = lua_newstate(allocate, heap);
  heap->owner = G(L);
  lua_gc(L, LUA_GCSTOP);
  for (size_t index = 0; index < sizeof libraries / sizeof *libraries; index++) {
    luaL_requiref(L, libraries[index].name, libraries[index].func, 1);
    lua_pop(L, 1);
  }
  return L;
}

/* Keeps the state's image. False if it outgrew its base. */
int agon_seal(lua_State *L) {
  LuaHeap *heap = heap_of(G(L));
  if (heap->taken > 0) return 0;
  lua_gc(L, LUA_GCRESTART);
  /* Lua leaves this unset until its first collection has ended. */
  G(L)->GCestimate = gettotalbytes(G(L));
  luaE_setdebt(G(L), -LEAST_GARBAGE);
  heap->image_size = heap->next - heap->base;
  heap->image_used = heap->used;
  heap->image = or_abort(malloc(heap->image_size));
  memcpy(heap->image, heap->base, heap->image_size);
  return 1;
}

/* Returns a sealed state to its image. None of the bot's code runs. */
void agon_reset(lua_State *L) {
  LuaHeap *heap = heap_of(G(L));
  free_blocks(heap);
  memset(heap->freed, 0, sizeof heap->freed);
  memcpy(heap->base, heap->image, heap->image_size);
  heap->next = heap->base + heap->image_size;
  heap->end = heap->base + heap->base_size;
  heap->used = heap->image_used;
  heap->credit = (GrowthCredit){0};
  reset_cache(&heap->cache);
}

void agon_limit_memory(lua_State *L, size_t bytes) {
  LuaHeap *heap = heap_of(G(L));
  heap->next_check = heap->limit = bytes < SIZE_MAX / 4 ? bytes : SIZE_MAX / 4;
  heap->slack = heap->limit / 64;
}

void agon_close(lua_State *L) {
  LuaHeap *heap = heap_of(G(L));
  free_blocks(heap);
  free(heap->image);
  free(heap->base);
  free(heap);
}
