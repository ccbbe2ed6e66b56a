//! Making and reading the objects of one Lua state.

use super::ffi::{self, RawValue, lua_State, tag};

/// A Lua state in which the collector does not run, and no allocation fails.
///
/// Its methods take only [`RawValue`]s of that state, which all stay valid while it is in use.
#[derive(Clone, Copy)]
pub struct LuaHeap(*mut lua_State);

impl LuaHeap {
    /// # Safety
    /// While the result is used, the state is being set up, or is waiting for the host's answer.
    pub unsafe fn new(state: *mut lua_State) -> LuaHeap {
        LuaHeap(state)
    }

    pub fn string(self, text: &[u8]) -> RawValue {
        let mut string = RawValue::NIL;
        // SAFETY: see `new`; Lua copies the text.
        unsafe { ffi::agon_new_string(self.0, text.as_ptr(), text.len(), &mut string) };
        string
    }

    /// Userdata that holds a copy of `bytes`. The metatable may be nil.
    pub fn bytes(self, bytes: &[u8], metatable: RawValue) -> RawValue {
        let (start, mut data) = (bytes.as_ptr(), RawValue::NIL);
        // SAFETY: see `new`; Lua copies the bytes.
        unsafe { ffi::agon_new_bytes(self.0, start, bytes.len(), metatable.object(), &mut data) };
        data
    }

    /// A function that passes its arguments to the host.
    pub fn member(self, request: i32, owner: RawValue) -> RawValue {
        let mut function = RawValue::NIL;
        // SAFETY: see `new`.
        unsafe { ffi::agon_new_member(self.0, request, &owner, &mut function) };
        function
    }

    /// An empty table with room for this many named fields.
    pub fn table(self, fields: usize) -> RawValue {
        let mut table = RawValue::NIL;
        // SAFETY: see `new`.
        unsafe { ffi::agon_new_table(self.0, 0, fields as u32, &mut table) };
        table
    }

    /// A list of the first `count` items.
    #[inline]
    pub fn list(self, count: usize, items: impl IntoIterator<Item = RawValue>) -> RawValue {
        let mut table = RawValue::NIL;
        // SAFETY: see `new`. The array has `count` slots, and a new table needs no write barrier.
        unsafe {
            let array = ffi::agon_new_table(self.0, count as u32, 0, &mut table);
            for (index, item) in items.into_iter().take(count).enumerate() {
                array.add(index).write(item);
            }
        }
        table
    }

    /// The value at `key`, without metamethods.
    #[inline]
    pub fn get(self, table: RawValue, key: RawValue) -> RawValue {
        assert_eq!(table.tag, tag::TABLE);
        // SAFETY: see `new`; Lua gives a slot even for an absent key.
        let value = unsafe { *ffi::agon_get(table.object(), &key) };
        if value.is_nil() { RawValue::NIL } else { value }
    }

    /// Sets a value without metamethods, also in a frozen table. The key is no nil and no float.
    pub fn set(self, table: RawValue, key: RawValue, value: RawValue) {
        assert!(table.tag == tag::TABLE && !key.is_nil() && key.tag != tag::FLOAT);
        // SAFETY: see `new`; with such a key, Lua raises no error.
        unsafe { ffi::agon_set(self.0, table.object(), &key, &value) }
    }

    /// Sends all writes to a new table to the host.
    pub fn freeze(self, table: RawValue, metatable: RawValue) -> RawValue {
        assert!(table.tag == tag::TABLE && metatable.tag == tag::TABLE);
        // SAFETY: both are tables, and a new one needs no write barrier.
        unsafe { ffi::agon_freeze(table.object(), metatable.object()) };
        table
    }
}
