/* Lua with Agon's edits, as one unit, so that the compiler can inline across its files.
   The io, os, package and debug libraries are not part of it. */

#define LUA_CORE
#define LUA_LIB
#define ltable_c
#define lvm_c
#define LUA_COMPAT_5_3
#if !defined(_WIN32)
#define LUA_USE_POSIX
#endif
#include "lprefix.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "luaconf.h"
#undef LUAI_FUNC
#undef LUAI_DDEC
#undef LUAI_DDEF
#define LUAI_FUNC static
#define LUAI_DDEC(declaration)
#define LUAI_DDEF static
#undef LUA_IDSIZE
#define LUA_IDSIZE 256
#undef LUAL_BUFFERSIZE
#define LUAL_BUFFERSIZE 1024
#define luai_makeseed(L) 0x5eed
#define l_randomizePivot() ((unsigned int)meter.fuel * 2654435761u)

#include "lua.h"
#include "lstate.h"
#include "lfunc.h"
#include "lparser.h"
#include "lstring.h"
#include "sizes.h"
#include "hooks.h"

#include "lzio.c"
#include "lctype.c"
#include "lopcodes.c"
#include "lmem.c"
#include "lundump.c"
#include "ldump.c"
#include "lstate.c"
#include "lgc.c"
#include "llex.c"
#include "lcode.c"
#include "lparser.c"
#include "ldebug.c"
#include "lfunc.c"
#include "lobject.c"
#include "ltm.c"
#include "lstring.c"
#include "ltable.c"
#include "ldo.c"
#include "lvm.c"
#include "lapi.c"
#include "lauxlib.c"
#include "lbaselib.c"
#include "lcorolib.c"
#include "lmathlib.c"
#include "lstrlib.c"
#include "ltablib.c"
#include "lutf8lib.c"

#include "meter.c"
#include "answer_cache.c"
#include "growth.c"
#include "heap.c"
#include "bridge.c"

/* `mlua` refers to every library, so those that are left out need a symbol. */
#define LEFT_OUT(name) \
  int luaopen_##name(lua_State *L) { return luaL_error(L, "this Lua has no `" #name "`"); }
LEFT_OUT(io) LEFT_OUT(os) LEFT_OUT(package) LEFT_OUT(debug)
