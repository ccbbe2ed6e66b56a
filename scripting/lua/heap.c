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

/* The header of whatever comes from `malloc`: a large block, or a chunk of small ones. */
typedef struct Block {
  struct Block *previous, *next;
} Block;

typedef struct LuaHeap {
  /* The unused rest of the newest chunk, and a list of freed blocks for each small size. */
  char *next, *end;
  void *freed[SMALL / SIZE_STEP + 1];
  size_t live, limit;
  /* Bytes from `malloc`. Freed small blocks serve only their own size, so this has a cap too. */
  size_t taken;
  Block blocks;
  char *base, *image;
  size_t base_size, image_size, image_live;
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

static inline int has_room(const LuaHeap *heap, size_t more) {
  return more <= heap->limit && heap->live <= heap->limit - more && heap->taken / 2 <= heap->limit;
}

static void *allocate(void *context, void *old, size_t old_size, size_t size) {
  LuaHeap *heap = context;
  if (old == NULL) old_size = 0;
  if (size == 0) {
    if (old != NULL) free_block(heap, old, old_size);
    heap->live -= old_size;
    return NULL;
  }
  int may_refuse = size > old_size && !meter.in_host;
  if (l_unlikely(!has_room(heap, size - old_size) && may_refuse)) return NULL;
  charge(1 + size / BYTES_PER_UNIT);
  if (l_unlikely(meter.fuel < 0 && size > CHUNK && may_refuse)) {
    meter.fuel_refused = 1;
    return NULL;
  }
  heap->live += size - old_size;
  if (old == NULL) return new_block(heap, size);
  if (size > SMALL && heap->image != NULL && is_own_block(heap, old, old_size))
    return link_block(heap, realloc(unlink_block(heap, old, old_size), sizeof(Block) + size), size);
  void *memory = new_block(heap, size);
  memcpy(memory, old, old_size < size ? old_size : size);
  free_block(heap, old, old_size);
  return memory;
}

#define heap_of(g) ((LuaHeap *)(g)->ud)

/* When the next collection starts: early enough that garbage does not fill the bot's memory. */
static l_mem agon_threshold(global_State *g, l_mem usual) {
  l_mem live = g->GCestimate, halfway = live / 2 + heap_of(g)->limit / 2;
  l_mem threshold = usual < halfway ? usual : halfway;
  return threshold > live + LEAST_GARBAGE ? threshold : live + LEAST_GARBAGE;
}

/* Whether collections come more often than the price of allocation covers. */
static int agon_is_crowded(global_State *g) { return g->GCestimate > heap_of(g)->limit / 2; }

static void agon_before_sweep(global_State *g) { forget_all(&heap_of(g)->cache); }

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
  heap->limit = SIZE_MAX / 4;
  meter.fuel = INT64_MAX;
  lua_State *L = lua_newstate(allocate, heap);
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
  heap->image_live = heap->live;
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
  heap->live = heap->image_live;
  reset_cache(&heap->cache);
}

void agon_limit_memory(lua_State *L, size_t bytes) {
  heap_of(G(L))->limit = bytes < SIZE_MAX / 4 ? bytes : SIZE_MAX / 4;
}

void agon_close(lua_State *L) {
  LuaHeap *heap = heap_of(G(L));
  free_blocks(heap);
  free(heap->image);
  free(heap->base);
  free(heap);
}
