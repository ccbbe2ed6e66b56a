//! A Lua state that is set up for one game, and serves one match after another.

use mlua_sys as lua;

use super::ffi::{self, lua_State};
use super::heap::{LuaHeap, LuaValue};
use super::host::{ReplyKind, request};
use crate::api::{Api, Builtin, Member};

const PRELUDE: &str = include_str!("prelude.lua");
/// Room for the set-up of a usual game, and for a simple bot's whole match.
const BASE_BYTES: usize = 256 << 10;

/// Owns a Lua state.
struct OwnedState(*mut lua_State);

impl Drop for OwnedState {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the state.
        unsafe { ffi::agon_close(self.0) }
    }
}

/// A state that is made fresh by copying an image over its memory. That is why `mlua`, which keeps
/// track of a state's objects, cannot manage it.
pub struct LuaState {
    lua: OwnedState,
    /// They live as long as `lua`, and [`LuaState::objects`] lends them for no longer.
    objects: HostObjects<'static>,
}

/// The objects of a state that the host needs. All are anchored in its registry.
pub struct HostObjects<'h> {
    /// The string of each [`Symbol`](crate::api::Symbol).
    pub symbols: Vec<LuaValue<'h>>,
    pub seats: Vec<LuaValue<'h>>,
    /// The name of each of [`Api::members`].
    pub names: Vec<LuaValue<'h>>,
    /// Each of those members, and for how long its answers hold.
    pub members: Vec<(Member, ReplyKind)>,
    /// The names under which a bot sets its move.
    move_names: Vec<LuaValue<'h>>,
    pub game: LuaValue<'h>,
    globals: LuaValue<'h>,
    decide_name: LuaValue<'h>,
    /// A list of one number: the last step in which the fuel ran out.
    pub last_stop: LuaValue<'h>,
    /// The prelude's function that takes a seed and runs the bot's file.
    pub start: LuaValue<'h>,
    pub record_metatables: Vec<LuaValue<'h>>,
    pub term_metatable: LuaValue<'h>,
    pub tuple_metatable: LuaValue<'h>,
    pub state_metatable: LuaValue<'h>,
    /// Records and terms by their contents, for as long as the bot holds them.
    pub interned: LuaValue<'h>,
    /// A list that keeps the terms of moves for the whole match.
    pub pinned: LuaValue<'h>,
}

impl LuaState {
    pub fn new(api: &Api) -> LuaState {
        let sealed = |size| {
            let lua = OwnedState(ffi::agon_open(size));
            // SAFETY: the state is new, and afterwards idle.
            let (objects, fits) =
                unsafe { (HostObjects::set_up(lua.0, api), ffi::agon_seal(lua.0)) };
            (fits != 0).then_some(LuaState { lua, objects })
        };
        let state = (0..).map(|doublings| BASE_BYTES << doublings).find_map(sealed);
        let mut state = state.expect("some size is large enough");
        state.reset();
        state
    }

    pub fn pointer(&self) -> *mut lua_State {
        self.lua.0
    }

    pub fn objects(&self) -> &HostObjects<'_> {
        &self.objects
    }

    /// Forgets all that a bot did.
    pub fn reset(&mut self) {
        // SAFETY: the state is sealed and idle, and our objects are part of its image.
        unsafe { ffi::agon_reset(self.lua.0) }
    }

    pub fn limit_memory(&mut self, bytes: u64) {
        // SAFETY: the state is idle.
        unsafe { ffi::agon_limit_memory(self.lua.0, bytes.try_into().unwrap_or(usize::MAX)) }
    }
}

impl<'h> HostObjects<'h> {
    /// The bot's global `decide`, which it may change at any time.
    #[inline]
    pub fn decide_function(&self) -> LuaValue<'h> {
        self.globals.get(self.decide_name)
    }

    /// Whether assigning to this key of `game` sets the move. A long name may go unrecognised.
    #[inline]
    pub fn names_move(&self, key: LuaValue<'h>) -> bool {
        self.move_names.iter().any(|name| name.is(key))
    }

    /// # Safety
    /// The state is new, so its collector is stopped and it has no limits. It outlives the result.
    unsafe fn set_up(state: *mut lua_State, api: &Api) -> Self {
        // SAFETY: the caller's promise. The prelude runs, but nothing is collected meanwhile.
        let heap = unsafe { LuaHeap::new(state) };
        let text = |text: &str| heap.string(text.as_bytes());
        let list = |items: &[LuaValue<'h>]| heap.list(items.len(), items.iter().copied());
        let symbols: Vec<LuaValue<'h>> =
            api.symbols().texts().iter().map(|symbol| text(symbol)).collect();
        let seats: Vec<LuaValue<'h>> = api.info().seats.iter().map(|seat| text(seat)).collect();
        let names: Vec<LuaValue<'h>> = api.members().iter().map(|(name, _)| text(name)).collect();

        // `game` holds its functions, and later its constants; `agon_index` serves the rest.
        let is_held = |member: Member| !api.is_field(member) || api.is_constant(member);
        let held = api.members().iter().filter(|(_, member)| is_held(*member)).count();
        // In a sparse table, nearly every name is in the first place that Lua tries.
        let game = heap.table(4 * held);
        let positions = heap.table(names.len());
        for (position, (name, (_, member))) in (0..).zip(names.iter().zip(api.members())) {
            let code = if api.is_field(*member) { !position } else { position };
            heap.set(positions, *name, LuaValue::integer(code.into()));
            if !api.is_field(*member) {
                heap.set(game, *name, heap.member(position, game));
            }
        }

        let host = heap.table(8);
        let layouts = api
            .symbols()
            .layout_names()
            .iter()
            .map(|names| heap.list(names.len(), names.iter().map(|name| symbols[name.id])));
        heap.set(host, text("layouts"), heap.list(api.symbols().layout_names().len(), layouts));
        heap.set(host, text("log"), heap.member(request::LOG, host));
        heap.set(host, text("findChunk"), heap.member(request::FIND_CHUNK, host));
        let mut made = LuaValue::NIL.raw();
        // SAFETY: as above. Each value is pushed before it is popped, and the prelude cannot fail.
        let (made, registry) = unsafe {
            let pop = || {
                let mut value = LuaValue::NIL.raw();
                ffi::agon_pop(state, &mut value);
                LuaValue::from_raw(value)
            };
            ffi::agon_push(state, &positions.raw());
            lua::lua_pushcclosure(state, ffi::agon_index, 1);
            heap.set(host, text("index"), pop());
            lua::lua_pushcfunction(state, ffi::agon_newindex);
            heap.set(host, text("newindex"), pop());
            lua::lua_pushcfunction(state, ffi::agon_load);
            heap.set(host, text("loadChunk"), pop());
            let (source, name) = (PRELUDE.as_ptr().cast(), c"=agon".as_ptr());
            lua::luaL_loadbufferx(state, source, PRELUDE.len(), name, c"t".as_ptr());
            assert_eq!(ffi::agon_run(state, &pop().raw(), &host.raw(), &mut made), lua::LUA_OK);
            lua::lua_pushvalue(state, lua::LUA_REGISTRYINDEX);
            (LuaValue::from_raw(made), pop())
        };

        let part = |name| made.get(text(name));
        let (pinned, decide_name) = (heap.table(0), text("decide"));
        let anchors = [made, game, pinned, decide_name, list(&symbols), list(&seats)];
        heap.set(registry, text("agon"), list(&anchors));
        let layouts = 1..=api.symbols().layout_names().len() as i64;
        let members = api.members().iter().map(|(_, member)| *member);
        let moves = members.clone().zip(&names);
        let moves = moves.filter(|(member, _)| *member == Member::Builtin(Builtin::Move));
        HostObjects {
            move_names: moves.map(|(_, name)| *name).collect(),
            members: members.map(|member| (member, ReplyKind::of(api, member))).collect(),
            game: heap.freeze(game, part("game")),
            globals: part("globals"),
            last_stop: part("lastStop"),
            start: part("start"),
            record_metatables: layouts.map(|n| part("layouts").get(LuaValue::integer(n))).collect(),
            term_metatable: part("term"),
            tuple_metatable: part("tuple"),
            state_metatable: part("state"),
            interned: part("interned"),
            symbols,
            seats,
            names,
            decide_name,
            pinned,
        }
    }
}
