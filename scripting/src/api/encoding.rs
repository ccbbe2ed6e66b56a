//! A game's types, laid out for converting values quickly.

use std::sync::Arc;

use agon_core::{Type, Word};
use rustc_hash::FxHashMap;

/// A name with a number that is unique in its game, so that a language can prepare its own string.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub id: usize,
    pub text: Arc<str>,
}

/// A [`Type`] with its width and symbols worked out.
#[derive(Clone, Debug)]
pub struct Encoding {
    pub ty: Type,
    pub width: usize,
    /// [`Type::count`], or 0 if there is none.
    count: u64,
    pub kind: EncodingKind,
}

impl Encoding {
    /// Like [`Type::push_nth`], without working out the counts again.
    pub fn write_nth(&self, mut ordinal: u64, mut words: &mut [Word]) {
        match &self.kind {
            EncodingKind::Record { fields, .. } => {
                for field in fields.iter().rev() {
                    let (before, own) = words.split_at_mut(words.len() - field.width);
                    field.write_nth(ordinal % field.count, own);
                    (ordinal, words) = (ordinal / field.count, before);
                }
            }
            EncodingKind::Int { low, .. } => words[0] = low + ordinal as Word,
            _ => words[0] = ordinal as Word,
        }
    }
}

#[derive(Clone, Debug)]
pub enum EncodingKind {
    Bool,
    Int {
        low: i64,
        high: i64,
    },
    Enum(Vec<Symbol>),
    Record {
        /// Records with the same layout and the same words are equal, whatever their ranges.
        layout: usize,
        /// Empty for a tuple.
        names: Vec<Symbol>,
        fields: Vec<Encoding>,
    },
    Set(Box<Encoding>),
}

/// The symbols and record layouts of one game.
#[derive(Default)]
pub struct Symbols {
    texts: Vec<Arc<str>>,
    ids: FxHashMap<Arc<str>, usize>,
    layouts: FxHashMap<String, usize>,
    layout_names: Vec<Vec<Symbol>>,
}

impl Symbols {
    /// Each symbol's text, by its number.
    pub fn texts(&self) -> &[Arc<str>] {
        &self.texts
    }

    /// The field names of each layout of record, by its number.
    pub fn layout_names(&self) -> &[Vec<Symbol>] {
        &self.layout_names
    }

    pub(super) fn encoding(&mut self, ty: &Type) -> Encoding {
        let kind = match ty {
            Type::Bool => EncodingKind::Bool,
            &Type::Int { low, high } => EncodingKind::Int { low, high },
            Type::Enum(members) => EncodingKind::Enum(self.intern(&members.members)),
            Type::Record(record) => {
                let next = self.layouts.len();
                let layout = *self.layouts.entry(layout(ty)).or_insert(next);
                let names = self.intern(&record.names);
                self.layout_names.extend((layout == next).then(|| names.clone()));
                let fields = record.fields.iter().map(|field| self.encoding(field)).collect();
                EncodingKind::Record { layout, names, fields }
            }
            Type::Set(element) => EncodingKind::Set(Box::new(self.encoding(element))),
        };
        Encoding { ty: ty.clone(), width: ty.width(), count: ty.count().unwrap_or(0), kind }
    }

    fn intern(&mut self, texts: &[Arc<str>]) -> Vec<Symbol> {
        let symbol = |text: &Arc<str>| {
            let id = *self.ids.entry(text.clone()).or_insert_with(|| {
                self.texts.push(text.clone());
                self.texts.len() - 1
            });
            Symbol { id, text: text.clone() }
        };
        texts.iter().map(symbol).collect()
    }
}

/// A description of the type without its ranges and its records' names.
fn layout(ty: &Type) -> String {
    match ty {
        Type::Int { .. } => "0".to_owned(),
        Type::Record(record) => {
            let fields: Vec<String> = record.fields.iter().map(layout).collect();
            format!("({}|{})", record.names.join(","), fields.join(","))
        }
        _ => ty.to_string(),
    }
}
