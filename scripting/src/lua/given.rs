//! Lua's values, as the bot API reads them.

use agon_core::Move;

use super::answer::Terms;
use super::ffi::{self, Raw, tag};
use crate::api::{Given, Symbol, View};

/// What reading needs to know about the state.
pub struct Known<'a> {
    pub symbols: &'a [Raw],
    pub terms: &'a Terms,
}

/// A value of a state in which the collector does not run for `'a`.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    raw: Raw,
    known: &'a Known<'a>,
}

impl<'a> Argument<'a> {
    /// # Safety
    /// `raw` stays valid for `'a`, and belongs to the state that `known` describes.
    #[inline]
    pub unsafe fn new(raw: Raw, known: &'a Known<'a>) -> Argument<'a> {
        Argument { raw, known }
    }

    #[inline(always)]
    fn slot(&self, find: impl FnOnce(ffi::Object) -> *const Raw) -> Option<Self> {
        // SAFETY: Lua gives a valid slot even for an absent key.
        let raw = (self.raw.tag == tag::TABLE).then(|| unsafe { *find(self.raw.object()) })?;
        (!raw.is_nil()).then_some(Argument { raw, ..*self })
    }
}

impl Given for Argument<'_> {
    const NOTHING: &'static str = "nil";

    #[inline(always)]
    fn view(&self) -> View<'_> {
        match self.raw.tag {
            tag::INTEGER => View::Int(self.raw.bits as i64),
            tag::FLOAT => View::Number(f64::from_bits(self.raw.bits)),
            tag::FALSE | tag::TRUE => View::Bool(self.raw.tag == tag::TRUE),
            tag::TABLE => View::Table,
            // SAFETY: see `new`.
            tag::SHORT_STRING | tag::LONG_STRING => unsafe {
                View::Text(self.raw.bytes().unwrap_or_default())
            },
            tag::USERDATA => View::Other("a state"),
            tag::THREAD => View::Other("a coroutine"),
            _ if self.raw.is_nil() => View::Nothing,
            _ => View::Other("a function"),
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
        let (mut cursor, mut key, mut raw) = (0, Raw::NIL, Raw::NIL);
        let mut fields = Vec::new();
        // SAFETY: the table is valid, and so are the keys and values in it.
        unsafe {
            while self.raw.tag == tag::TABLE
                && fields.len() < most
                && ffi::agon_next_field(self.raw.object(), &mut cursor, &mut key, &mut raw) != 0
            {
                let name = crate::api::text_of(key.bytes().unwrap_or_default(), 100);
                fields.push((name, Argument { raw, ..*self }));
            }
        }
        fields
    }

    #[inline(always)]
    fn is(&self, symbol: &Symbol) -> bool {
        match self.raw.tag {
            // Equal short strings are one object.
            tag::SHORT_STRING => self.raw.bits == self.known.symbols[symbol.id].bits,
            tag::LONG_STRING => self.view() == View::Text(symbol.text.as_bytes()),
            _ => false,
        }
    }

    fn known_move(&self) -> Option<Move> {
        self.known.terms.move_of(self.raw)
    }
}
