//! The C side of the runtime, in the crate's `lua` folder, and Lua's values as it stores them.

use std::ffi::{c_char, c_int, c_uint, c_void};

pub use mlua_sys::lua_State;

/// Mirrors `LuaMeter` in `hooks.h`.
#[repr(C)]
pub struct LuaMeter {
    pub fuel: i64,
    in_host: c_int,
    pub exhausted: c_int,
    fuel_refused: c_int,
    pub memory_refused: c_int,
    pub line: c_int,
    pub file: [c_char; 256],
    pub host: *mut c_void,
}

/// Mirrors Lua's `TValue`. It is plain data: only a [`LuaValue`](super::heap::LuaValue) is known to
/// refer to a live object.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawValue {
    pub bits: u64,
    pub tag: u8,
}

pub mod tag {
    pub const NIL: u8 = 0x00;
    pub const FALSE: u8 = 0x01;
    pub const TRUE: u8 = 0x11;
    pub const INTEGER: u8 = 0x03;
    pub const FLOAT: u8 = 0x13;
    pub const SHORT_STRING: u8 = 0x44;
    pub const LONG_STRING: u8 = 0x54;
    pub const TABLE: u8 = 0x45;
    pub const USERDATA: u8 = 0x47;
    pub const THREAD: u8 = 0x48;
}

/// An object of a Lua state.
pub type Object = *mut c_void;

unsafe extern "C" {
    pub safe fn agon_meter() -> *mut LuaMeter;
    pub fn agon_note_place(state: *mut lua_State);
    pub fn agon_note_return();

    pub safe fn agon_open(base_size: usize) -> *mut lua_State;
    pub fn agon_seal(state: *mut lua_State) -> c_int;
    pub fn agon_reset(state: *mut lua_State);
    pub fn agon_limit_memory(state: *mut lua_State, bytes: usize);
    pub fn agon_close(state: *mut lua_State);

    pub fn agon_run(
        state: *mut lua_State,
        function: &RawValue,
        argument: &RawValue,
        out: &mut RawValue,
    ) -> c_int;
    pub fn agon_push(state: *mut lua_State, value: &RawValue);
    pub fn agon_pop(state: *mut lua_State, out: &mut RawValue);

    pub fn agon_text(string: Object, length: &mut usize) -> *const u8;
    pub fn agon_bytes(data: Object, length: &mut usize) -> *const u8;
    pub fn agon_get(table: Object, key: &RawValue) -> *const RawValue;
    pub fn agon_get_item(table: Object, key: i64) -> *const RawValue;
    pub fn agon_get_field(table: Object, key: Object) -> *const RawValue;
    pub fn agon_next_field(
        table: Object,
        cursor: &mut c_int,
        key: &mut RawValue,
        out: &mut RawValue,
    ) -> c_int;

    pub fn agon_new_string(
        state: *mut lua_State,
        text: *const u8,
        length: usize,
        out: &mut RawValue,
    );
    pub fn agon_new_table(
        state: *mut lua_State,
        items: c_uint,
        fields: c_uint,
        out: &mut RawValue,
    ) -> *mut RawValue;
    pub fn agon_new_member(
        state: *mut lua_State,
        request: c_int,
        owner: &RawValue,
        out: &mut RawValue,
    );
    pub fn agon_new_bytes(
        state: *mut lua_State,
        bytes: *const u8,
        length: usize,
        metatable: Object,
        out: &mut RawValue,
    );
    pub fn agon_set(state: *mut lua_State, table: Object, key: &RawValue, value: &RawValue);
    pub fn agon_freeze(state: *mut lua_State, table: Object, metatable: Object);
}

unsafe extern "C-unwind" {
    pub fn agon_index(state: *mut lua_State) -> c_int;
    pub fn agon_newindex(state: *mut lua_State) -> c_int;
    pub fn agon_load(state: *mut lua_State) -> c_int;
}

impl RawValue {
    pub fn object(self) -> Object {
        std::ptr::with_exposed_provenance_mut(self.bits as usize)
    }
}

/// Sets the fuel of whatever Lua runs next on this thread.
pub fn set_fuel(fuel: i64) {
    // SAFETY: the meter belongs to this thread, and nothing keeps a reference to it.
    unsafe { (*agon_meter()).fuel = fuel }
}

/// Takes fuel from the run in progress. Its next instruction notices if that was too much.
pub fn charge(fuel: u64) {
    // SAFETY: as in `set_fuel`.
    unsafe { (*agon_meter()).fuel = (*agon_meter()).fuel.saturating_sub_unsigned(fuel) }
}

/// The floating-point functions of `hooks.h`.
macro_rules! portable {
    ($($name:ident = $function:ident($($operand:ident),*),)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($operand: f64),*) -> f64 {
            libm::$function($($operand),*)
        }
    )*};
}

portable! {
    agon_sin = sin(x), agon_cos = cos(x), agon_tan = tan(x),
    agon_asin = asin(x), agon_acos = acos(x), agon_atan2 = atan2(y, x),
    agon_sinh = sinh(x), agon_cosh = cosh(x), agon_tanh = tanh(x),
    agon_exp = exp(x), agon_log = log(x), agon_log2 = log2(x), agon_log10 = log10(x),
    agon_pow = pow(x, y),
}
