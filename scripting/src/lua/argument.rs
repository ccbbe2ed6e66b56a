//! Lua's values, as the bot API reads them.

use agon_core::Move;

use super::answer::MoveTerms;
use super::ffi::tag;
use super::heap::LuaValue;
use crate::api::{BotValue, Symbol, ValueView, text_of};

/// The values of a state that stand for the game's symbols and moves.
pub struct KnownValues<'a> {
    pub symbols: &'a [LuaValue<'a>],
    pub terms: &'a MoveTerms,
}

impl<'a> KnownValues<'a> {
    #[inline]
    pub fn argument(&'a self, value: LuaValue<'a>) -> LuaArgument<'a> {
        LuaArgument { value, known: self }
    }
}

/// A value that a bot hands over.
#[derive(Clone, Copy)]
pub struct LuaArgument<'a> {
    value: LuaValue<'a>,
    known: &'a KnownValues<'a>,
}

impl<'a> LuaArgument<'a> {
    #[inline(always)]
    fn get(&self, key: LuaValue<'a>) -> Option<Self> {
        let value = self.value.get(key);
        (!value.is_nil()).then_some(self.known.argument(value))
    }
}

impl BotValue for LuaArgument<'_> {
    const NOTHING: &'static str = "nil";

    #[inline(always)]
    fn view(&self) -> ValueView<'_> {
        let value = self.value;
        match value.tag() {
            tag::INTEGER => ValueView::Int(value.raw().bits as i64),
            tag::FLOAT => ValueView::Number(f64::from_bits(value.raw().bits)),
            tag::FALSE | tag::TRUE => ValueView::Bool(value.tag() == tag::TRUE),
            tag::TABLE => ValueView::Table,
            _ if let Some(text) = value.text() => ValueView::Text(text),
            tag::USERDATA => ValueView::Other("a state"),
            tag::THREAD => ValueView::Other("a coroutine"),
            _ if value.is_nil() => ValueView::Nothing,
            _ => ValueView::Other("a function"),
        }
    }

    #[inline(always)]
    fn item(&self, index: usize) -> Option<Self> {
        self.get(LuaValue::integer(index as i64 + 1))
    }

    #[inline(always)]
    fn field(&self, name: &Symbol) -> Option<Self> {
        self.get(self.known.symbols[name.id])
    }

    fn fields(&self, most: usize) -> Vec<(String, Self)> {
        let fields = self.value.fields().take(most);
        fields.map(|(name, value)| (text_of(name, 100), self.known.argument(value))).collect()
    }

    #[inline(always)]
    fn is(&self, symbol: &Symbol) -> bool {
        match self.value.tag() {
            tag::SHORT_STRING => self.value.is(self.known.symbols[symbol.id]),
            tag::LONG_STRING => self.value.text() == Some(symbol.text.as_bytes()),
            _ => false,
        }
    }

    fn known_move(&self) -> Option<Move> {
        self.known.terms.move_of(self.value)
    }
}
