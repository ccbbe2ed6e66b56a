/* Calls between Lua and the host.

   Lua raises errors with `longjmp`, which must not cross Rust's frames. So the host runs with
   `meter.in_host` set, makes values with the functions below, which neither throw nor collect,
   and returns the kind of its reply. Errors are raised here, once it has returned. */

_Static_assert(sizeof(TValue) == sizeof(struct { uint64_t bits; uint8_t tag; }) &&
                   sizeof(StackValue) == sizeof(TValue),
               "ffi.rs mirrors this layout");

enum ReplyKind { ANSWERED, ANSWERED_FOR_DECISION, ANSWERED_FOR_MATCH, FAILED, OUT_OF_FUEL };
/* Requests other than for a member of `game`, which go by their position. */
enum Request { ASSIGN = -1, UNKNOWN = -2 };

typedef struct HostReply {
  int kind;
  /* What the tariff asked for it. */
  uint32_t price;
} HostReply;

HostReply agon_host(void *host, lua_State *L, int request, const TValue *self, const TValue *arguments,
                size_t count, TValue *answer);

/* Pushes the host's answer, or raises its error. The caller goes on to `collect_answers`. */
static inline HostReply push_answer(lua_State *L, int request, const TValue *self,
                                const TValue *arguments, size_t count) {
  meter.in_host = 1;
  HostReply reply = agon_host(meter.host, L, request, self, arguments, count, s2v(L->top.p));
  meter.in_host = 0;
  if (l_unlikely(reply.kind == OUT_OF_FUEL)) agon_out_of_fuel(L);
  L->top.p++;
  if (l_unlikely(reply.kind == FAILED)) luaG_errormsg(L);
  return reply;
}

/* Does the collecting and refusing that had to wait while the host allocated. */
static inline void collect_answers(lua_State *L) {
  if (l_unlikely(G(L)->GCdebt > 0)) {
    const LuaHeap *heap = heap_of(G(L));
    luaC_step(L);
    if (!fits(heap, 0, heap->next_check) && !agon_make_room(L, 0)) luaM_error(L);
  }
}

/* Pushes the host's answer, and keeps it in `slot`, if there is one and the answer will hold. */
static void ask_host(lua_State *L, int request, const TValue *self, const TValue *arguments,
                     size_t count, CachedAnswer *slot, CacheKey key) {
  HostReply reply = push_answer(L, request, self, arguments, count);
  if (slot != NULL && reply.kind != ANSWERED) {
    const AnswerCache *cache = &heap_of(G(L))->cache;
    const TValue *answer = s2v(L->top.p - 1);
    uint32_t generation = reply.kind == ANSWERED_FOR_MATCH ? cache->match : cache->decision;
    *slot = (CachedAnswer){key.arguments, key.signature, generation,
                       answer->value_,     reply.price,   rawtt(answer)};
  }
  collect_answers(L);
}

/* Gives an earlier answer to a request, which is paid for, or else pushes the host's. */
static agon_inline const CachedAnswer *ask(lua_State *L, int request, const TValue *self,
                                         const TValue *arguments, size_t count) {
  AnswerCache *cache = &heap_of(G(L))->cache;
  CachedAnswer *slot = NULL;
  CacheKey key = {0};
  if (ttistable(self) && make_key(&key, request, arguments, count)) {
    slot = slot_for(cache, key);
    if (is_hit(cache, slot, key)) {
      spend(L, slot->price);
      return slot;
    }
  }
  ask_host(L, request, self, arguments, count, slot, key);
  return NULL;
}

/* Makes a cached answer the last value on the stack, at `place`. */
static agon_inline void put_cached(lua_State *L, StkId place, const CachedAnswer *known) {
  s2v(place)->value_ = known->value;
  settt_(s2v(place), known->type);
  L->top.p = place + 1;
}

/* Calls a function of the host, without the frame that other C functions get. Its upvalues are
   the request and the object that it was read from. The answer may take one of Lua's few spare
   slots above a frame, so any caller but the interpreter's loop must first make room. */
static agon_inline void call_member(lua_State *L, StkId function, int wanted) {
  const TValue *upvalues = clCvalue(s2v(function))->upvalue, *self = &upvalues[1];
  ptrdiff_t position = savestack(L, function);
  StkId first = function + 1;
  if (first < L->top.p && rawtt(s2v(first)) == rawtt(self) && gcvalue(s2v(first)) == gcvalue(self))
    first++; /* game:f(x) */
  const CachedAnswer *known = ask(L, (int)ivalue(&upvalues[0]), self, s2v(first), L->top.p - first);
  if (known != NULL) put_cached(L, function, known);
  if (known == NULL || wanted != 1) moveresults(L, restorestack(L, position), 1, wanted);
}

static __attribute__((noinline)) int agon_call_host(lua_State *L, StkId function, int wanted) {
  call_member(L, function, wanted);
  return 1;
}

/* Only marks the closures that go to `agon_call_host`. */
static int agon_member(lua_State *L) { return luaL_error(L, "a member of `game` was not diverted"); }

void agon_new_member(lua_State *L, int request, const TValue *self, TValue *result) {
  CClosure *closure = luaF_newCclosure(L, 2);
  closure->f = agon_member;
  setivalue(&closure->upvalue[0], request);
  setobj2n(L, &closure->upvalue[1], self);
  setclCvalue(L, result, closure);
}

/* `__index` of `game` and of states. The upvalue maps a function's name to its position, and a
   field's name to the complement of its position. */
int agon_index(lua_State *L) {
  StkId function = L->ci->func.p;
  const TValue *self = s2v(function + 1), *name = s2v(function + 2);
  const TValue *member = luaH_get(hvalue(&clCvalue(s2v(function))->upvalue[0]), name);
  if (!ttisinteger(member)) {
    ask_host(L, UNKNOWN, self, name, 1, NULL, (CacheKey){0});
  } else if (ivalue(member) < 0) {
    const CachedAnswer *known = ask(L, (int)~ivalue(member), self, name, 0);
    if (known != NULL) put_cached(L, L->top.p, known);
  } else {
    agon_new_member(L, (int)ivalue(member), self, s2v(L->top.p));
    L->top.p++;
    luaC_checkGC(L);
  }
  return 1;
}

static void agon_write(lua_State *L, const TValue *table, const TValue *key, const TValue *value) {
  TValue arguments[2];
  setobj(L, &arguments[0], key);
  setobj(L, &arguments[1], value);
  push_answer(L, ASSIGN, table, arguments, 2);
  collect_answers(L);
  L->top.p--;
}

/* `__newindex` of states. */
int agon_newindex(lua_State *L) {
  StkId function = L->ci->func.p;
  agon_write(L, s2v(function + 1), s2v(function + 2), s2v(function + 3));
  return 0;
}

/* Raises the host's error if the table is frozen. */
static void agon_guard(lua_State *L, const TValue *table) {
  if (agon_is_frozen(table)) agon_write(L, table, &G(L)->nilvalue, &G(L)->nilvalue);
}

/* Calls a function with the given fuel, and gives Lua's status with the result or error. */
int agon_run(lua_State *L, const TValue *function, const TValue *argument, TValue *result) {
  LuaHeap *heap = heap_of(G(L));
  meter.exhausted = meter.fuel_refused = meter.memory_refused = meter.line = 0;
  meter.returned_from = NULL;
  heap->credit.fuel_then = meter.fuel;
  forget_decision(&heap->cache);
  StkId start = L->top.p;
  setobj2s(L, start, function);
  setobj2s(L, start + 1, argument);
  L->top.p += 2;
  struct CallS call = {start, 1};
  int status = luaD_pcall(L, f_call, &call, savestack(L, start), 0);
  earn_credit(&heap->credit, heap->used);
  L->top.p--;
  setobj(L, result, s2v(L->top.p));
  return status;
}

void agon_push(lua_State *L, const TValue *value) { *s2v(L->top.p++) = *value; }
void agon_pop(lua_State *L, TValue *result) { *result = *s2v(--L->top.p); }

/* ---- Reading values */

const char *agon_text(const TString *string, size_t *length) {
  *length = tsslen(string);
  return getstr(string);
}

const void *agon_bytes(Udata *data, size_t *length) {
  *length = data->len;
  return getudatamem(data);
}

static agon_inline const TValue *agon_field(Table *table, TString *key) {
  const Node *node = hashstr(table, key);
  return keyisshrstr(node) && keystrval(node) == key ? gval(node) : luaH_getshortstr(table, key);
}

const TValue *agon_get(Table *table, const TValue *key) { return luaH_get(table, key); }
const TValue *agon_get_item(Table *table, lua_Integer key) { return luaH_getint(table, key); }

/* The key must be a short string. */
const TValue *agon_get_field(Table *table, TString *key) { return agon_field(table, key); }

/* Finds the next entry with a string key, from `*cursor` on. */
int agon_next_field(Table *table, int *cursor, TValue *key, TValue *value) {
  while (*cursor < sizenode(table)) {
    const Node *node = gnode(table, (*cursor)++);
    charge(1);
    if (isempty(gval(node)) || novariant(keytt(node)) != LUA_TSTRING) continue;
    getnodekey(cast(lua_State *, NULL), key, node);
    setobj(cast(lua_State *, NULL), value, gval(node));
    return 1;
  }
  return 0;
}

/* ---- Making values */

void agon_new_string(lua_State *L, const char *text, size_t length, TValue *result) {
  setsvalue(L, result, luaS_newlstr(L, text, length));
}

/* Gives the new table's array, which the caller may fill until it next returns to Lua. */
TValue *agon_new_table(lua_State *L, unsigned items, unsigned fields, TValue *result) {
  Table *table = luaH_new(L);
  if (fields > 0) setnodevector(L, table, fields);
  if (items > 0) table->array = luaM_newvector(L, items, TValue);
  table->alimit = items;
  for (unsigned index = 0; index < items; index++) setempty(&table->array[index]);
  sethvalue(L, result, table);
  return table->array;
}

/* The key must be neither nil nor NaN. */
void agon_set(lua_State *L, Table *table, const TValue *key, TValue *value) {
  luaH_set(L, table, key, value);
  invalidateTMcache(table);
  luaC_barrierback(L, obj2gco(table), value);
}

void agon_freeze(lua_State *L, Table *table, Table *metatable) {
  table->metatable = metatable;
  luaC_objbarrier(L, table, metatable);
  table->frozen = 1;
}

void agon_new_bytes(lua_State *L, const void *bytes, size_t length, Table *metatable,
                    TValue *result) {
  Udata *data = luaS_newudata(L, length, 0);
  memcpy(getudatamem(data), bytes, length);
  data->metatable = metatable;
  setuvalue(L, result, data);
}

/* Loads bytecode that the host compiled, given as userdata. Only the prelude can call this. */
int agon_load(lua_State *L) {
  const char *code = lua_touserdata(L, 1);
  if (luaL_loadbufferx(L, code, lua_rawlen(L, 1), "=bot", "b") != LUA_OK) return lua_error(L);
  return 1;
}
