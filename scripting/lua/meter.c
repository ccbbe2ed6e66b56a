/* Ending a run for lack of fuel, finding the bot's line, and metered stand-ins for C functions. */

LuaMeter *agon_meter(void) { return &meter; }

/* Only the submission's own files have names that start with '@'. */
static int note_line(const Proto *function, const Instruction *pc) {
  if (function->source == NULL || getstr(function->source)[0] != '@') return 0;
  size_t length = tsslen(function->source) - 1;
  if (length >= sizeof meter.file) length = sizeof meter.file - 1;
  memcpy(meter.file, getstr(function->source) + 1, length);
  meter.file[length] = '\0';
  meter.line = luaG_getfuncline(function, pc > function->code ? pcRel(pc, function) : 0);
  return 1;
}

/* Notes the innermost line of the bot that is running on this thread of Lua. */
void agon_note_place(lua_State *L) {
  CallInfo *ci = L->ci;
  for (int depth = 0; ci != NULL && depth < 32; depth++, ci = ci->previous)
    if (isLua(ci) && note_line(ci_func(ci)->p, ci->u.l.savedpc)) return;
}

/* Notes the line of the `return` that ended the last run. */
void agon_note_return(void) {
  if (meter.returned_from != NULL) note_line(meter.returned_from, meter.returned_at);
}

static void agon_note_throw(lua_State *L, int status) {
  charge(status == LUA_YIELD ? 10 : 100);
  if (status == LUA_YIELD || meter.exhausted) return;
  agon_note_place(L);
  meter.exhausted = meter.fuel_refused;
}

/* A memory error calls no handler and needs no message. Whatever catches it is stopped again at
   its next instruction or call. */
static l_noret agon_out_of_fuel(lua_State *L) {
  meter.fuel_refused = 1;
  luaD_throw(L, LUA_ERRMEM);
}

static const char *agon_find(lua_State *L, const char *text, size_t size, const char *word,
                             size_t length) {
  if (length == 0) return text;
  while (size >= length) {
    size_t starts = size - length + 1;
    const char *found = memchr(text, word[0], starts);
    spend(L, 1 + ((found ? (size_t)(found - text) : starts) + length) / 32);
    if (found == NULL || memcmp(found, word, length) == 0) return found;
    size -= found + 1 - text;
    text = found + 1;
  }
  return NULL;
}

/* Orders strings by their bytes, in any locale. */
static int agon_compare(const TString *a, const TString *b) {
  size_t left = tsslen(a), right = tsslen(b), shared = left < right ? left : right;
  int order = memcmp(getstr(a), getstr(b), shared);
  charge(shared / 32);
  return order != 0 ? order : (left > right) - (left < right);
}

/* What `tostring` and `%p` show in place of an address. */
static const void *agon_identity(const TValue *value) {
  uintptr_t number = iscollectable(value) ? gcvalue(value)->serial : ttislcf(value);
  return (const void *)number;
}
