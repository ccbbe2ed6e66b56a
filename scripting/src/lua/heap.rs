//! Making and reading the objects of one Lua state.
//!
//! A [`RawValue`] is plain data that could point anywhere. The safe methods here take only
//! [`LuaValue`]s, and one that refers to an object comes from a [`LuaHeap`], from another such
//! value, or from `unsafe` code that vouches for it.

use std::marker::PhantomData;
use std::slice;

use super::ffi::{self, RawValue, lua_State, tag};

/// A Lua value. If it refers to an object, that object stays alive for `'h`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct LuaValue<'h>(RawValue, PhantomData<&'h ()>);

impl<'h> LuaValue<'h> {
    pub const NIL: Self = Self::plain(0, tag::NIL);

    const fn plain(bits: u64, tag: u8) -> Self {
        LuaValue(RawValue { bits, tag }, PhantomData)
    }

    pub fn boolean(truth: bool) -> Self {
        Self::plain(0, if truth { tag::TRUE } else { tag::FALSE })
    }

    pub fn integer(number: i64) -> Self {
        Self::plain(number as u64, tag::INTEGER)
    }

    pub fn float(number: f64) -> Self {
        Self::plain(number.to_bits(), tag::FLOAT)
    }

    /// # Safety
    /// Lua made `raw`, and does not free it while the result is in use.
    pub unsafe fn from_raw(raw: RawValue) -> Self {
        LuaValue(raw, PhantomData)
    }

    pub fn raw(self) -> RawValue {
        self.0
    }

    pub fn tag(self) -> u8 {
        self.0.tag
    }

    /// Lua has several kinds of nil, such as that of an empty slot.
    pub fn is_nil(self) -> bool {
        self.tag() & 0xf == tag::NIL
    }

    pub fn is_function(self) -> bool {
        i32::from(self.tag() & 0xf) == mlua_sys::LUA_TFUNCTION
    }

    /// Whether this is `object`. Equal short strings are one object, and long ones may be two.
    pub fn is(self, object: Self) -> bool {
        (self.0.bits, self.tag()) == (object.0.bits, object.tag())
    }

    fn is_string(self) -> bool {
        matches!(self.tag(), tag::SHORT_STRING | tag::LONG_STRING)
    }

    /// The bytes of a string.
    #[inline]
    pub fn text(self) -> Option<&'h [u8]> {
        let mut length = 0;
        // SAFETY: it is a live string, which never changes.
        self.is_string().then(|| unsafe {
            let start = ffi::agon_text(self.0.object(), &mut length);
            slice::from_raw_parts(start, length)
        })
    }

    /// The bytes of userdata.
    #[inline]
    pub fn userdata(self) -> Option<&'h [u8]> {
        let mut length = 0;
        // SAFETY: it is live userdata, and Lua does not run while its bytes are in use.
        (self.tag() == tag::USERDATA).then(|| unsafe {
            let start = ffi::agon_bytes(self.0.object(), &mut length);
            slice::from_raw_parts(start, length)
        })
    }

    /// A table's value at `key`, without metamethods. Nil if this is no table.
    #[inline]
    pub fn get(self, key: Self) -> Self {
        if self.tag() != tag::TABLE {
            return Self::NIL;
        }
        let table = self.0.object();
        // SAFETY: the table and key are live, and Lua gives a slot even for an absent key.
        let value = unsafe {
            Self::from_raw(*match key.tag() {
                tag::INTEGER => ffi::agon_get_item(table, key.0.bits as i64),
                tag::SHORT_STRING => ffi::agon_get_field(table, key.0.object()),
                _ => ffi::agon_get(table, &key.0),
            })
        };
        if value.is_nil() { Self::NIL } else { value }
    }

    /// A table's entries whose keys are strings. Each slot that is passed costs the bot fuel.
    pub fn fields(self) -> impl Iterator<Item = (&'h [u8], Self)> {
        let mut cursor = 0;
        std::iter::from_fn(move || {
            let (mut key, mut value) = (Self::NIL, Self::NIL);
            // SAFETY: the table is live, and so are the keys and values in it.
            let is_found = self.tag() == tag::TABLE
                && unsafe {
                    ffi::agon_next_field(self.0.object(), &mut cursor, &mut key.0, &mut value.0)
                } != 0;
            key.text().filter(|_| is_found).map(|name| (name, value))
        })
    }
}

/// A Lua state in which, for `'h`, the collector does not run and no allocation fails.
#[derive(Clone, Copy)]
pub struct LuaHeap<'h>(*mut lua_State, PhantomData<&'h ()>);

impl<'h> LuaHeap<'h> {
    /// # Safety
    /// While the heap or a value that it made is in use, the state runs no code, has no limit on
    /// memory or is waiting for the host's answer, and is given no value of another state.
    pub unsafe fn new(state: *mut lua_State) -> Self {
        LuaHeap(state, PhantomData)
    }

    #[inline]
    pub fn string(self, text: &[u8]) -> LuaValue<'h> {
        let mut string = LuaValue::NIL;
        // SAFETY: see `new`; Lua copies the text.
        unsafe { ffi::agon_new_string(self.0, text.as_ptr(), text.len(), &mut string.0) };
        string
    }

    /// Userdata that holds a copy of `bytes`. It has a metatable if that is a table.
    pub fn userdata(self, bytes: &[u8], metatable: LuaValue<'h>) -> LuaValue<'h> {
        let metatable = if metatable.tag() == tag::TABLE { metatable } else { LuaValue::NIL };
        let (metatable, mut data) = (metatable.0.object(), LuaValue::NIL);
        // SAFETY: see `new`; Lua copies the bytes.
        unsafe { ffi::agon_new_bytes(self.0, bytes.as_ptr(), bytes.len(), metatable, &mut data.0) };
        data
    }

    /// A function that passes its arguments to the host.
    pub fn member(self, request: i32, owner: LuaValue<'h>) -> LuaValue<'h> {
        let mut function = LuaValue::NIL;
        // SAFETY: see `new`.
        unsafe { ffi::agon_new_member(self.0, request, &owner.0, &mut function.0) };
        function
    }

    /// An empty table with room for this many named fields.
    pub fn table(self, fields: usize) -> LuaValue<'h> {
        let mut table = LuaValue::NIL;
        // SAFETY: see `new`; Lua raises no error for so few fields.
        unsafe { ffi::agon_new_table(self.0, 0, fields.min(1 << 24) as u32, &mut table.0) };
        table
    }

    /// A list of the first `count` items.
    #[inline]
    pub fn list(self, count: usize, items: impl IntoIterator<Item = LuaValue<'h>>) -> LuaValue<'h> {
        let slots = u32::try_from(count).expect("no list of the game is that long");
        let mut table = LuaValue::NIL;
        // SAFETY: see `new`. The array has `count` slots, and a new table needs no write barrier.
        unsafe {
            let array = ffi::agon_new_table(self.0, slots, 0, &mut table.0);
            for (index, item) in items.into_iter().take(count).enumerate() {
                array.add(index).write(item.0);
            }
        }
        table
    }

    /// Sets a value without metamethods, also in a frozen table. The key is no nil and no float.
    pub fn set(self, table: LuaValue<'h>, key: LuaValue<'h>, value: LuaValue<'h>) {
        assert!(table.tag() == tag::TABLE && !key.is_nil() && key.tag() != tag::FLOAT);
        // SAFETY: see `new`; with such a key, Lua raises no error.
        unsafe { ffi::agon_set(self.0, table.0.object(), &key.0, &value.0) }
    }

    /// Gives a table a metatable, and sends all writes to it to the host.
    pub fn freeze(self, table: LuaValue<'h>, metatable: LuaValue<'h>) -> LuaValue<'h> {
        assert!(table.tag() == tag::TABLE && metatable.tag() == tag::TABLE);
        // SAFETY: see `new`; both are tables.
        unsafe { ffi::agon_freeze(self.0, table.0.object(), metatable.0.object()) };
        table
    }
}
