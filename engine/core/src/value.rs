//! Values as people read them.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

/// How deeply a value that is read from a file may nest. No bot can draw a deeper one.
const MAX_NESTING: u32 = 100;

/// A value of either rule language. Hot paths use [words](crate::Word) instead.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    Undef,
    Bool(bool),
    Int(i64),
    /// An enum's member, a seat, a piece of text, or a GDL constant.
    Symbol(Arc<str>),
    /// A tuple or a record: the fields in order.
    Tuple(#[serde(deserialize_with = "nested")] Vec<Value>),
    /// The elements in ascending order.
    Set(#[serde(deserialize_with = "nested")] Vec<Value>),
    /// A GDL term with arguments, such as `(mark 1 1)`.
    Term(Arc<str>, #[serde(deserialize_with = "nested")] Vec<Value>),
}

/// Reads the parts of a value. Postcard has no limit of its own to keep the stack from overflowing.
fn nested<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Value>, D::Error> {
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth == MAX_NESTING {
        return Err(serde::de::Error::custom("a value nests too deeply"));
    }
    DEPTH.set(depth + 1);
    let parts = Vec::deserialize(deserializer);
    DEPTH.set(depth);
    parts
}

impl Value {
    #[inline]
    pub fn symbol(name: &str) -> Value {
        Value::Symbol(name.into())
    }
}

/// Writes `name`, and its arguments in brackets if it has any.
pub(crate) fn write_location(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    arguments: &[Value],
) -> fmt::Result {
    f.write_str(name)?;
    if arguments.is_empty() { Ok(()) } else { write_list(f, ["(", ")"], arguments) }
}

/// Writes `items` between brackets, with commas.
fn write_list(f: &mut fmt::Formatter<'_>, ends: [&str; 2], items: &[Value]) -> fmt::Result {
    f.write_str(ends[0])?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        fmt::Display::fmt(item, f)?;
    }
    f.write_str(ends[1])
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Undef => f.write_str("undef"),
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Int(number) => write!(f, "{number}"),
            Value::Symbol(name) => f.write_str(name),
            Value::Tuple(fields) => write_list(f, ["(", ")"], fields),
            Value::Set(elements) => write_list(f, ["{", "}"], elements),
            Value::Term(name, arguments) => {
                write!(f, "({name}")?;
                arguments.iter().try_for_each(|argument| write!(f, " {argument}"))?;
                f.write_str(")")
            }
        }
    }
}
