//! The places at which compiled rules fail or turn to the host.

use std::sync::Arc;

use agon_core::{Diagnostic, Span, Type, UNDEF, Value, Word};

use crate::hir::{Change, StoredId};
use crate::types::Range;

/// How deep a recursion may go.
pub const MAX_DEPTH: i64 = 1000;
/// How often one call into the rules may go round loops and recursions.
pub const MAX_WORK: i64 = 20_000_000;

#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub kind: SiteKind,
    /// The values in its payload.
    pub shown: Vec<Shown>,
}

#[derive(Clone, Debug)]
pub enum SiteKind {
    Failure(Problem),
    /// The payload is the location's address, then the value or element, then the bindings.
    Update(StoredId, Change),
    Draw(Arc<str>),
    /// A traced step took a branch or called an action.
    Fired,
    /// A bot reads a function of the game.
    External(usize),
    /// The four things that the ledger of updates can be told to do.
    Enter,
    Apply,
    Leave,
    Discard,
}

#[derive(Clone, Debug)]
pub enum Problem {
    Undefined,
    OutOfRange(String),
    Overflow,
    DivisionByZero,
    NoCase,
    EmptySet,
    TooDeep(String),
    TooMuchWork,
    TooManyUpdates,
    Invariant(Option<String>),
    NoLegalMove,
}

#[derive(Clone, Debug)]
pub struct Shown {
    pub name: Arc<str>,
    pub ty: Type,
    pub form: PayloadForm,
}

/// How a value lies in a payload.
#[derive(Clone, Debug)]
pub enum PayloadForm {
    Undef,
    /// Whether it is defined, then its words.
    Plain,
    /// Its ordinal among the values with these ranges.
    Coded(Vec<Range>),
    /// The one word of a set over these ranges, or the address of its words.
    Set(Vec<Range>),
}

fn words_of(ranges: &[Range], mut code: i64) -> Vec<Word> {
    let mut words = vec![0; ranges.len()];
    for (word, (low, high)) in words.iter_mut().zip(ranges).rev() {
        let count = (high - low + 1).max(1);
        *word = low + code % count;
        code /= count;
    }
    if code > 0 { vec![UNDEF; ranges.len()] } else { words }
}

impl Shown {
    /// Takes this value from the front of `payload`.
    pub fn take(&self, payload: &mut impl Iterator<Item = Word>, memory: &[u8]) -> Value {
        let mut next = || payload.next().unwrap_or(0);
        match &self.form {
            PayloadForm::Undef => Value::Undef,
            PayloadForm::Plain => {
                let defined = next() != 0;
                let words: Vec<Word> = (0..self.ty.width()).map(|_| next()).collect();
                if defined { self.ty.decode(&words) } else { Value::Undef }
            }
            PayloadForm::Coded(ranges) => self.ty.decode(&words_of(ranges, next())),
            PayloadForm::Set(ranges) => {
                let count =
                    ranges.iter().map(|(low, high)| (high - low + 1).max(0)).product::<i64>()
                        as u32;
                let cells = crate::layout::Cells { count: count.div_ceil(64), bytes: 8 };
                let words: Vec<Word> = if count <= 64 {
                    vec![next()]
                } else {
                    cells.read(memory, next() as usize).collect()
                };
                let element = |code: u64| {
                    crate::types::element(&self.ty).decode(&words_of(ranges, code as i64))
                };
                Value::Set(Type::elements(&words).map(element).collect())
            }
        }
    }
}

impl Problem {
    /// The message for this problem at `span`, with the values that the site shows.
    pub fn explain(&self, span: Span, values: &[Value]) -> Diagnostic {
        let value = values.first().map(Value::to_string).unwrap_or_default();
        let (message, hint) = match self {
            Problem::Undefined => (
                "this is `undef`, but a value is needed here".to_owned(),
                "test it with `!= undef` first, or give the function an initial value",
            ),
            Problem::OutOfRange(ty) => {
                (format!("{value} is outside `{ty}`"), "test the value first, or widen the type")
            }
            Problem::Overflow => ("this number is too large".to_owned(), "integers have 64 bits"),
            Problem::DivisionByZero => {
                ("this divides by zero".to_owned(), "test the divisor first")
            }
            Problem::NoCase => {
                (format!("this `case` has no arm for {value}"), "add a `when` for it, or an `else`")
            }
            Problem::EmptySet => (
                "there is nothing to take the least or greatest of".to_owned(),
                "test for the empty set first",
            ),
            Problem::TooDeep(name) => (
                format!("`{name}` calls itself more than {MAX_DEPTH} deep"),
                "make sure that the recursion reaches a case that stops it",
            ),
            Problem::TooMuchWork => (
                format!("this does not stop: one step went round loops over {MAX_WORK} times"),
                "make sure that the loop's condition becomes false",
            ),
            Problem::TooManyUpdates => (
                "this makes too many updates in one step".to_owned(),
                "update the whole set at once with `:=`",
            ),
            Problem::Invariant(Some(message)) => (
                format!("an invariant is broken: {message}"),
                "it must hold at the start and after every step",
            ),
            Problem::Invariant(None) => (
                "an invariant is broken".to_owned(),
                "it must hold at the start and after every step",
            ),
            Problem::NoLegalMove => (
                format!("{value} must move but has no legal move"),
                "end the game in this state, or allow a move that passes",
            ),
        };
        Diagnostic::error(message).at(span).hint(hint)
    }
}
