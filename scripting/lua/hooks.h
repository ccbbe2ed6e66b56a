/* What the edits in edits.txt call. Structures that Rust shares are mirrored in src/lua/ffi.rs. */

/* The state of the run in progress on this thread. */
typedef struct LuaMeter {
  int64_t fuel;
  /* The host is answering: nothing may throw or collect, so no allocation is refused. */
  int in_host;
  /* Fuel has ended this run, whatever the bot did afterwards. */
  int exhausted;
  /* The allocator has refused a block for lack of fuel. */
  int fuel_refused;
  /* The bot has asked for more memory than it may hold. */
  int memory_refused;
  /* Where the last error was raised. The line is 0 if that is not known. */
  int line;
  char file[LUA_IDSIZE];
  void *host;
  const Proto *returned_from;
  const Instruction *returned_at;
} LuaMeter;

static _Thread_local LuaMeter meter = {.fuel = INT64_MAX};

static l_noret agon_out_of_fuel(lua_State *L);

/* Takes fuel. If it has run out, the next instruction or `spend` stops the bot. */
#define charge(units) ((void)(meter.fuel -= (int64_t)(units)))
/* Takes fuel, and stops the bot if it has run out. */
#define spend(L, units) (charge(units), l_unlikely(meter.fuel < 0) ? agon_out_of_fuel(L) : (void)0)
/* A chain of colliding keys is free only while it has an ordinary length. */
#define charge_hop(hops) (l_unlikely(++(hops) > 8) ? charge(2) : (void)0)

/* Only the outermost function is sure to be there still when the run has ended. */
#define note_return(L, ci, function, pc) \
  if ((ci)->func.p == G(L)->mainthread->stack.p + 1) \
    (meter.returned_from = (function), meter.returned_at = (pc))

static void agon_note_throw(lua_State *L, int status);
static const char *agon_find(lua_State *L, const char *text, size_t size, const char *word,
                             size_t length);
static int agon_compare(const TString *a, const TString *b);
static const void *agon_identity(const TValue *value);
static l_mem agon_threshold(global_State *g, l_mem usual);
static int agon_make_room(lua_State *L, size_t more);
static void agon_collect(lua_State *L);
static void agon_pay_for_weak_keys(global_State *g, size_t slots);
static void agon_before_sweep(global_State *g);

#define agon_is_frozen(value) l_unlikely(ttistable(value) && hvalue(value)->frozen)
static void agon_write(lua_State *L, const TValue *table, const TValue *key, const TValue *value);
static void agon_guard(lua_State *L, const TValue *table);
#define divert_write(table, key) \
  if (agon_is_frozen(table)) { \
    Protect(agon_write(L, table, key, RKC(i))); \
    vmbreak; \
  }

#define agon_inline inline __attribute__((__always_inline__))

/* Like `luaH_getshortstr`, but without a call if the key is in the first place that is tried. */
static agon_inline const TValue *agon_field(Table *table, TString *key);

static int agon_member(lua_State *L);
static int agon_call_host(lua_State *L, StkId function, int wanted);
static agon_inline void call_member(lua_State *L, StkId function, int wanted);
#define inline_member(ra, wanted) \
  if (ttisCclosure(s2v(ra)) && clCvalue(s2v(ra))->f == agon_member && (wanted) == 1) { \
    call_member(L, ra, 1); \
    updatetrap(ci); \
    vmbreak; \
  }

/* One round of `for ... in ipairs(t)` without a call, if no metamethod can take part. */
static int ipairsaux(lua_State *L);
#define inline_ipairs(ra) \
  if (ttislcf(s2v(ra)) && fvalue(s2v(ra)) == ipairsaux && ttistable(s2v(ra + 1)) && \
      hvalue(s2v(ra + 1))->metatable == NULL && ttisinteger(s2v(ra + 2)) && GETARG_C(i) == 2) { \
    lua_Integer index = intop(+, ivalue(s2v(ra + 2)), 1); \
    const TValue *item; \
    if (luaV_fastgeti(L, s2v(ra + 1), index, item)) { \
      setivalue(s2v(ra + 4), index); \
      setobj2s(L, ra + 5, item); \
    } else { \
      setnilvalue(s2v(ra + 4)); \
    } \
    charge(3); \
    i = *(pc++); \
    goto l_tforloop; \
  }

static inline TValue *agon_integer(TValue *slot, lua_Integer number) {
  setivalue(slot, number);
  return slot;
}

/* The sign of a computed NaN differs between CPUs, and would show in its text. */
static inline double one_nan(double number) { return isnan(number) ? fabs(number) : number; }

/* C libraries round these differently, so they come from the `libm` crate. */
double agon_sin(double), agon_cos(double), agon_tan(double), agon_asin(double), agon_acos(double),
    agon_sinh(double), agon_cosh(double), agon_tanh(double), agon_exp(double), agon_log(double),
    agon_log2(double), agon_log10(double), agon_atan2(double, double), agon_pow(double, double);
static inline void pay_for_math(void) { charge(8); }
#define sin (pay_for_math(), agon_sin)
#define cos (pay_for_math(), agon_cos)
#define tan (pay_for_math(), agon_tan)
#define asin (pay_for_math(), agon_asin)
#define acos (pay_for_math(), agon_acos)
#define sinh (pay_for_math(), agon_sinh)
#define cosh (pay_for_math(), agon_cosh)
#define tanh (pay_for_math(), agon_tanh)
#define exp (pay_for_math(), agon_exp)
#define log (pay_for_math(), agon_log)
#define log2 (pay_for_math(), agon_log2)
#define log10 (pay_for_math(), agon_log10)
#define atan2 (pay_for_math(), agon_atan2)
#define pow (pay_for_math(), agon_pow)

/* `fmod` is exact everywhere, but takes a step for each bit by which its operands differ. */
static inline double agon_fmod(double a, double b) {
  if (l_unlikely(fabs(a) > 0x1p40 * fabs(b))) charge(200);
  return fmod(a, b);
}
#define fmod agon_fmod
