//! Values as people read them.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A value of either rule language. Hot paths use [words](crate::Word) instead.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    Undef,
    Bool(bool),
    Int(i64),
    /// An enum's member, a seat, a piece of text, or a GDL constant.
    Symbol(Arc<str>),
    /// A tuple or a record: the fields in order.
    Tuple(Vec<Value>),
    /// The elements in ascending order.
    Set(Vec<Value>),
    /// A GDL term with arguments, such as `(mark 1 1)`.
    Term(Arc<str>, Vec<Value>),
}

impl Value {
    pub fn symbol(name: &str) -> Value {
        Value::Symbol(name.into())
    }
}

/// Writes `items` between brackets, with commas.
pub(crate) fn write_list(
    f: &mut fmt::Formatter<'_>,
    ends: [&str; 2],
    items: &[Value],
) -> fmt::Result {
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
