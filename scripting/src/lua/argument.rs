//! Lua's values, as the bot API reads them.

use agon_core::Move;

use super::answer::MoveTerms;
use super::ffi::{self, RawValue, tag};
use crate::api::{BotValue, Symbol, ValueView};

/// What reading needs to know about the state.
pub struct KnownValues<'a> {
    pub symbols: &'a [RawValue],
    pub terms: &'a MoveTerms,
}

/// A value of a state in which the collector does not run for `'a`.
#[derive(Clone, Copy)]
pub struct LuaArgument<'a> {
    raw: RawValue,
    known: &'a KnownValues<'a>,
}

impl<'a> LuaArgument<'a> {
    /// # Safety
    /// `raw` stays valid for `'a`, and belongs to the state that `known` describes.
    #[inline]
    pub unsafe fn new(raw: RawValue, known: &'a KnownValues<'a>) -> LuaArgument<'a> {
        LuaArgument { raw, known }
    }

    #[inline(always)]
    fn slot(&self, find: impl FnOnce(ffi::Object) -> *const RawValue) -> Option<Self> {
        // SAFETY: Lua gives a valid slot even for an absent key.
        let raw = (self.raw.tag == tag::TABLE).then(|| unsafe { *find(self.raw.object()) })?;
        (!raw.is_nil()).then_some(LuaArgument { raw, ..*self })
    }
}

impl BotValue for LuaArgument<'_> {
    const NOTHING: &'static str = "nil";

    #[inline(always)]
    fn view(&self) -> ValueView<'_> {
        match self.raw.tag {
            tag::INTEGER => ValueView::Int(self.raw.bits as i64),
            tag::FLOAT => ValueView::Number(f64::from_bits(self.raw.bits)),
            tag::FALSE | tag::TRUE => ValueView::Bool(self.raw.tag == tag::TRUE),
            tag::TABLE => ValueView::Table,
            // SAFETY: see `new`.
            tag::SHORT_STRING | tag::LONG_STRING => unsafe {
                ValueView::Text(self.raw.bytes().unwrap_or_default())
            },
            tag::USERDATA => ValueView::Other("a state"),
            tag::THREAD => ValueView::Other("a coroutine"),
            _ if self.raw.is_nil() => ValueView::Nothing,
            _ => ValueView::Other("a function"),
        }
    }

    #[inline(always)]
    fn item(&self, index: usize) -> Option<Self> {
        // SAFETY: `slot` passes a valid table.
        self.slot(|table| unsafe { ffi::agon_get_item(table, index as i64 + 1) })
    }

    #[inline(always)]
    fn field(&self, name: &Symbol) -> Option<Self> {
        let key = self.known.symbols[name.id].object();
        // SAFETY: `slot` passes a valid table, and symbols are strings.
        self.slot(|table| unsafe { ffi::agon_get_field(table, key) })
    }

    fn fields(&self, most: usize) -> Vec<(String, Self)> {
        let (mut cursor, mut key, mut raw) = (0, RawValue::NIL, RawValue::NIL);
        let mut fields = Vec::new();
        // SAFETY: the table is valid, and so are the keys and values in it.
        unsafe {
            while self.raw.tag == tag::TABLE
                && fields.len() < most
                && ffi::agon_next_field(self.raw.object(), &mut cursor, &mut key, &mut raw) != 0
            {
                let name = crate::api::text_of(key.bytes().unwrap_or_default(), 100);
                fields.push((name, LuaArgument { raw, ..*self }));
            }
        }
        fields
    }

    #[inline(always)]
    fn is(&self, symbol: &Symbol) -> bool {
        match self.raw.tag {
            // Equal short strings are one object.
            tag::SHORT_STRING => self.raw.bits == self.known.symbols[symbol.id].bits,
            tag::LONG_STRING => self.view() == ValueView::Text(symbol.text.as_bytes()),
            _ => false,
        }
    }

    fn known_move(&self) -> Option<Move> {
        self.known.terms.move_of(self.raw)
    }
}
