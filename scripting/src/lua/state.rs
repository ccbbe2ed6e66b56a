//! A Lua state that is set up for one game, and serves one match after another.

use mlua_sys as lua;

use super::ffi::{self, RawValue, lua_State};
use super::heap::LuaHeap;
use super::host::{ReplyKind, request};
use crate::api::{Api, Builtin, Member};

const PRELUDE: &str = include_str!("prelude.lua");
/// Room for the set-up of a usual game, and for a simple bot's whole match.
const BASE_BYTES: usize = 256 << 10;

/// Owns a Lua state.
pub struct OwnedState(pub *mut lua_State);

impl OwnedState {
    pub fn new() -> OwnedState {
        OwnedState(ffi::agon_open(BASE_BYTES))
    }
}

impl Drop for OwnedState {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the state.
        unsafe { ffi::agon_close(self.0) }
    }
}

/// A state with the objects that the host needs. All are anchored in its registry.
pub struct LuaState {
    pub lua: OwnedState,
    /// The string of each [`Symbol`](crate::api::Symbol).
    pub symbols: Vec<RawValue>,
    pub seats: Vec<RawValue>,
    /// The name of each of [`Api::members`].
    pub names: Vec<RawValue>,
    /// Each of those members, and the verdict that goes with its answers.
    pub members: Vec<(Member, ReplyKind)>,
    /// The names under which a bot sets its move.
    move_names: Vec<RawValue>,
    pub game: RawValue,
    pub globals: RawValue,
    pub decide_name: RawValue,
    /// A list of one number: the last step in which the fuel ran out.
    pub last_stop: RawValue,
    /// The prelude's function that takes a seed and runs the bot's file.
    pub start: RawValue,
    pub record_metatables: Vec<RawValue>,
    pub term_metatable: RawValue,
    pub tuple_metatable: RawValue,
    pub state_metatable: RawValue,
    /// Records and terms by their contents, for as long as the bot holds them.
    pub interned: RawValue,
    /// A list that keeps the terms of moves for the whole match.
    pub pinned: RawValue,
}

impl LuaState {
    pub fn new(api: &Api) -> LuaState {
        let sealed = |lua| {
            let state = LuaState::set_up(lua, api);
            // SAFETY: the state is idle.
            (unsafe { ffi::agon_seal(state.lua.0) } != 0).then_some(state)
        };
        let mut sizes = (0..).map(|doublings| BASE_BYTES << doublings);
        let state = sizes.find_map(|size| sealed(OwnedState(ffi::agon_open(size))));
        let mut state = state.expect("some size is large enough");
        state.reset();
        state
    }

    /// Forgets all that a bot did.
    pub fn reset(&mut self) {
        // SAFETY: the state is sealed and idle, and our objects are part of its image.
        unsafe { ffi::agon_reset(self.lua.0) }
    }

    /// Whether assigning to this key of `game` sets the move. A long name may go unrecognised.
    #[inline]
    pub fn names_move(&self, key: RawValue) -> bool {
        self.move_names.iter().any(|name| (name.bits, name.tag) == (key.bits, key.tag))
    }

    fn set_up(lua: OwnedState, api: &Api) -> LuaState {
        let state = lua.0;
        // SAFETY: the state is being set up, with its collector stopped and no limits.
        let heap = unsafe { LuaHeap::new(state) };
        let text = |text: &str| heap.string(text.as_bytes());
        let list = |items: &[RawValue]| heap.list(items.len(), items.iter().copied());
        let symbols: Vec<RawValue> =
            api.symbols().texts().iter().map(|symbol| text(symbol)).collect();
        let seats: Vec<RawValue> = api.info().seats.iter().map(|seat| text(seat)).collect();
        let names: Vec<RawValue> = api.members().iter().map(|(name, _)| text(name)).collect();

        // `game` holds its functions, and later its constants; `agon_index` serves the rest.
        let is_held = |member: Member| !api.is_field(member) || api.is_constant(member);
        let held = api.members().iter().filter(|(_, member)| is_held(*member)).count();
        // In a sparse table, nearly every name is in the first place that Lua tries.
        let game = heap.table(4 * held);
        let positions = heap.table(names.len());
        for (position, (name, (_, member))) in (0..).zip(names.iter().zip(api.members())) {
            let code = if api.is_field(*member) { !position } else { position };
            heap.set(positions, *name, RawValue::integer(code.into()));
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
        let mut made = RawValue::NIL;
        // SAFETY: as above. Each value is pushed before it is popped, and the prelude cannot fail.
        let registry = unsafe {
            let pop = || {
                let mut value = RawValue::NIL;
                ffi::agon_pop(state, &mut value);
                value
            };
            ffi::agon_push(state, &positions);
            lua::lua_pushcclosure(state, ffi::agon_index, 1);
            heap.set(host, text("index"), pop());
            lua::lua_pushcfunction(state, ffi::agon_newindex);
            heap.set(host, text("newindex"), pop());
            lua::lua_pushcfunction(state, ffi::agon_load);
            heap.set(host, text("loadChunk"), pop());
            let (source, name) = (PRELUDE.as_ptr().cast(), c"=agon".as_ptr());
            lua::luaL_loadbufferx(state, source, PRELUDE.len(), name, c"t".as_ptr());
            assert_eq!(ffi::agon_run(state, &pop(), &host, &mut made), lua::LUA_OK);
            lua::lua_pushvalue(state, lua::LUA_REGISTRYINDEX);
            pop()
        };

        let part = |name| heap.get(made, text(name));
        let (pinned, decide_name) = (heap.table(0), text("decide"));
        let anchors = [made, game, pinned, decide_name, list(&symbols), list(&seats)];
        heap.set(registry, text("agon"), list(&anchors));
        let layouts = 1..=api.symbols().layout_names().len() as i64;
        let members = api.members().iter().map(|(_, member)| *member);
        let moves = members.clone().zip(&names);
        let moves = moves.filter(|(member, _)| *member == Member::Builtin(Builtin::Move));
        LuaState {
            move_names: moves.map(|(_, name)| *name).collect(),
            members: members.map(|member| (member, ReplyKind::of(api, member))).collect(),
            game: heap.freeze(game, part("game")),
            globals: part("globals"),
            last_stop: part("lastStop"),
            start: part("start"),
            record_metatables: layouts
                .map(|n| heap.get(part("layouts"), RawValue::integer(n)))
                .collect(),
            term_metatable: part("term"),
            tuple_metatable: part("tuple"),
            state_metatable: part("state"),
            interned: part("interned"),
            lua,
            symbols,
            seats,
            names,
            decide_name,
            pinned,
        }
    }
}
