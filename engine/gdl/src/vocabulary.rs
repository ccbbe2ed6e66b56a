//! A sheet's names, and the byte code of terms over them.
//!
//! A term's code lists its functors in prefix order. Functors are numbered as the sheet mentions
//! them, so a code, and with it a move or a snapshot, is the same on every machine and path.

use std::sync::Arc;

use agon_core::Value;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

/// A name, whatever its case.
pub type Name = u32;
/// A name with a number of arguments. A constant has none.
pub type Functor = u32;

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Each name in lower case, and as the sheet first spells it.
    names: IndexMap<String, Arc<str>, FxBuildHasher>,
    functors: IndexSet<(Name, u32), FxBuildHasher>,
    /// Each functor's value without arguments.
    values: Vec<Value>,
    /// Each functor's place in the order of values.
    ranks: Vec<u32>,
}

/// A number if that keeps its spelling, else a symbol.
pub fn constant(word: &str) -> Value {
    match word.parse::<i64>() {
        Ok(number) if number.to_string() == word => Value::Int(number),
        _ => Value::symbol(word),
    }
}

impl Vocabulary {
    pub fn add_name(&mut self, word: &str) -> Name {
        let entry = self.names.entry(word.to_lowercase());
        let name = entry.index();
        entry.or_insert_with(|| word.into());
        name as Name
    }

    pub fn add_functor(&mut self, word: &str, arity: usize) -> Functor {
        let name = self.add_name(word);
        let (functor, is_new) = self.functors.insert_full((name, arity as u32));
        if is_new {
            let spelling = self.spelling(name).clone();
            let value =
                if arity == 0 { constant(&spelling) } else { Value::Term(spelling, Vec::new()) };
            self.values.push(value);
        }
        functor as Functor
    }

    /// Ranks the functors, once all are known.
    pub fn finish(&mut self) {
        let mut sorted: Vec<&Value> = self.values.iter().collect();
        sorted.sort();
        let rank = |value| sorted.partition_point(|other| *other < value) as u32;
        self.ranks = self.values.iter().map(rank).collect();
    }

    pub fn name(&self, word: &str) -> Option<Name> {
        let found = self.names.get_index_of(word);
        found.or_else(|| self.names.get_index_of(&word.to_lowercase())).map(|name| name as Name)
    }

    pub fn functor(&self, name: Name, arity: usize) -> Option<Functor> {
        self.functors.get_index_of(&(name, arity as u32)).map(|functor| functor as Functor)
    }

    pub fn spelling(&self, name: Name) -> &Arc<str> {
        &self.names[name as usize]
    }

    pub fn functor_name(&self, functor: Functor) -> &Arc<str> {
        self.spelling(self.functors[functor as usize].0)
    }

    pub fn arity(&self, functor: Functor) -> usize {
        self.functors[functor as usize].1 as usize
    }

    pub fn rank(&self, functor: Functor) -> u32 {
        self.ranks[functor as usize]
    }

    /// Appends the code of `value`. `None` if it is no term over this vocabulary.
    pub fn encode(&self, value: &Value, code: &mut Vec<u8>) -> Option<()> {
        let (name, arguments) = match value {
            Value::Int(_) | Value::Bool(_) => (self.name(&value.to_string())?, &[][..]),
            Value::Symbol(word) => (self.name(word)?, &[][..]),
            Value::Term(word, arguments) => (self.name(word)?, &arguments[..]),
            _ => return None,
        };
        write_functor(self.functor(name, arguments.len())?, code);
        arguments.iter().try_for_each(|argument| self.encode(argument, code))
    }

    /// Takes one term from the front of `code`.
    pub fn decode(&self, code: &mut &[u8]) -> Value {
        let functor = read_functor(code);
        let mut value = self.values[functor as usize].clone();
        if let Value::Term(_, arguments) = &mut value {
            *arguments = (0..self.arity(functor)).map(|_| self.decode(code)).collect();
        }
        value
    }

    /// Takes the code of one term from the front of `code`.
    pub fn take<'a>(&self, code: &mut &'a [u8]) -> &'a [u8] {
        let whole = *code;
        let mut missing = 1;
        while missing > 0 {
            missing = missing - 1 + self.arity(read_functor(code));
        }
        &whole[..whole.len() - code.len()]
    }
}

/// Appends the number after `functor` in LEB128, so that no byte of a code is zero.
pub fn write_functor(functor: Functor, code: &mut Vec<u8>) {
    let mut rest = functor + 1;
    while rest >= 0x80 {
        code.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    code.push(rest as u8);
}

#[inline]
pub fn read_functor(code: &mut &[u8]) -> Functor {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *code.split_off_first().expect("a code holds whole terms");
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number - 1;
        }
        shift += 7;
    }
}
