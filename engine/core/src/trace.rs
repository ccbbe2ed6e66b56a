//! What the rules did in one step.

use std::fmt;
use std::sync::Arc;

use crate::value::write_location;
use crate::{Span, Value};

/// The rules that fired in one step, in order.
pub type Trace = Vec<Firing>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Firing {
    pub span: Span,
    /// The update that the rule made. A branch that was taken has none.
    pub update: Option<Update>,
}

/// One change to the state. It is displayed as the rules would write it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    Assign(Location, Value),
    Insert(Location, Value),
    Remove(Location, Value),
    /// A GDL fact that holds in the next state.
    Next(Value),
}

/// A dynamic function at some arguments, such as `size(red)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub name: Arc<str>,
    pub arguments: Vec<Value>,
}

impl Update {
    /// What is updated. GDL has no locations.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Update::Assign(location, _)
            | Update::Insert(location, _)
            | Update::Remove(location, _) => Some(location),
            Update::Next(_) => None,
        }
    }
}

impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Update::Assign(location, value) => write!(f, "{location} := {value}"),
            Update::Insert(location, element) => write!(f, "insert {element} into {location}"),
            Update::Remove(location, element) => write!(f, "remove {element} from {location}"),
            Update::Next(fact) => write!(f, "(next {fact})"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_location(f, &self.name, &self.arguments)
    }
}
