//! The game's values in Rhai, and Rhai's values as the bot API reads them.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use agon_core::{Move, Type, UNDEF, Value, Word};
use rhai::{Array, Dynamic, FnPtr, ImmutableString, Map};
use smallvec::SmallVec;

use super::meter;
use crate::api::{Answer, Api, BotValue, Encoding, EncodingKind, Symbol, ValueView};

/// `game` itself, or the bytes of a state that was forked from it. They have a block of their
/// own, since with a reference count in front they could pass for one of Rhai's caches.
#[derive(Clone)]
pub struct GameObject(Option<Rc<Vec<u8>>>);

impl GameObject {
    /// What `type_of` gives.
    pub const NAME: &str = "game";
    pub const REAL: GameObject = GameObject(None);

    /// The bytes of a forked state.
    #[inline]
    pub fn state(&self) -> Option<&[u8]> {
        self.0.as_deref().map(Vec::as_slice)
    }
}

/// A record, tuple or term of the rules. A map would accept edits, and this does not.
#[derive(Clone)]
pub struct Record(Rc<RecordData>);

struct RecordData {
    parts: SmallVec<Dynamic, 3>,
    shape: RecordKind,
}

enum RecordKind {
    /// The names of the parts. A tuple has none.
    Fields(Rc<[Symbol]>),
    /// The first part is the term's name. It may be a move.
    Term(Option<Move>),
}

impl Record {
    /// What `type_of` gives.
    pub const NAME: &str = "record";

    #[inline]
    fn make(shape: RecordKind, parts: impl Iterator<Item = Dynamic>) -> Dynamic {
        // Filled where it will stay, since moving it costs as much as making it.
        let mut record = Rc::new(RecordData { parts: SmallVec::new(), shape });
        if let Some(contents) = Rc::get_mut(&mut record) {
            parts.for_each(|part| contents.parts.push(part));
        }
        Dynamic::from(Record(record))
    }

    pub fn parts(&self) -> &[Dynamic] {
        &self.0.parts
    }

    pub fn names(&self) -> &[Symbol] {
        match &self.0.shape {
            RecordKind::Fields(names) => names,
            RecordKind::Term(_) => &[],
        }
    }

    pub fn field(&self, is_wanted: impl Fn(&Symbol) -> bool) -> Option<&Dynamic> {
        self.parts().get(self.names().iter().position(is_wanted)?)
    }
}

/// As the rules write it: `(3, 4)` or `(mark 1 1)`.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if matches!(self.0.shape, RecordKind::Term(_)) { " " } else { ", " };
        f.write_str("(")?;
        for (index, part) in self.parts().iter().enumerate() {
            f.write_str(if index > 0 { gap } else { "" })?;
            match inner::<Record>(part) {
                Some(record) => record.fmt(f)?,
                None => part.fmt(f)?,
            }
        }
        f.write_str(")")
    }
}

/// The `T` in a value that no closure has captured.
#[inline]
pub fn inner<T: Any + Clone>(value: &Dynamic) -> Option<&T> {
    if value.is_shared() {
        return None;
    }
    let inner: *const T = &*value.read_lock::<T>()?;
    // SAFETY: for a value that is not shared, the lock is a plain reference into `value`.
    #[allow(unsafe_code)]
    Some(unsafe { &*inner })
}

/// Whether a value of the game equals one of the bot's, which may be a map or an array instead.
pub fn equal(ours: &Dynamic, theirs: &Dynamic) -> bool {
    let Some(parts) = items(ours) else {
        return RhaiArgument(ours).view() == RhaiArgument(theirs).view();
    };
    // The next operation notices if this was too much.
    let _ = meter::pay_measured(parts.len() as u64 / 4);
    let names = inner::<Record>(ours).map_or(&[][..], Record::names);
    if let Some(map) = inner::<Map>(theirs) {
        let has = |(name, part): (&Symbol, _)| map.get(&*name.text).is_some_and(|v| equal(part, v));
        return map.len() == parts.len() && !names.is_empty() && names.iter().zip(parts).all(has);
    }
    items(theirs).is_some_and(|others| {
        parts.len() == others.len() && parts.iter().zip(others).all(|(a, b)| equal(a, b))
    })
}

/// The items of an array or the parts of a record.
pub fn items(value: &Dynamic) -> Option<&[Dynamic]> {
    match inner::<Array>(value) {
        Some(array) => Some(array),
        None => Some(inner::<Record>(value)?.parts()),
    }
}

/// A value that a bot hands over.
#[derive(Clone, Copy)]
pub struct RhaiArgument<'a>(pub &'a Dynamic);

impl BotValue for RhaiArgument<'_> {
    const NOTHING: &'static str = "()";

    #[inline]
    fn view(&self) -> ValueView<'_> {
        let value = self.0;
        if value.is_shared() {
            ValueView::Other("a captured variable")
        } else if let Ok(number) = value.as_int() {
            ValueView::Int(number)
        } else if let Some(text) = inner::<ImmutableString>(value) {
            ValueView::Text(text.as_bytes())
        } else if value.is_unit() {
            ValueView::Nothing
        } else if let Ok(truth) = value.as_bool() {
            ValueView::Bool(truth)
        } else if let Ok(number) = value.as_float() {
            ValueView::Number(number)
        } else if value.is_array() || value.is_map() || value.is::<Record>() {
            ValueView::Table
        } else if value.is_char() {
            ValueView::Other("a character (a string takes double quotes)")
        } else if value.is::<FnPtr>() {
            ValueView::Other("a function")
        } else if value.is::<GameObject>() {
            ValueView::Other("a state")
        } else {
            ValueView::Other("a range or a blob")
        }
    }

    fn item(&self, index: usize) -> Option<Self> {
        match inner::<Record>(self.0) {
            Some(record) if !record.names().is_empty() => None,
            _ => items(self.0)?.get(index).map(RhaiArgument),
        }
    }

    #[inline]
    fn field(&self, name: &Symbol) -> Option<Self> {
        match inner::<Record>(self.0) {
            Some(record) => record.field(|known| known.id == name.id).map(RhaiArgument),
            None => inner::<Map>(self.0)?.get(&*name.text).map(RhaiArgument),
        }
    }

    fn fields(&self, most: usize) -> Vec<(String, Self)> {
        let named =
            |name: &str, value| (name[..name.floor_char_boundary(200)].into(), RhaiArgument(value));
        if let Some(record) = inner::<Record>(self.0) {
            let fields = record.names().iter().zip(record.parts()).take(most);
            return fields.map(|(name, part)| named(&name.text, part)).collect();
        }
        let fields = inner::<Map>(self.0).into_iter().flatten().take(most);
        fields.map(|(name, value)| named(name, value)).collect()
    }

    #[inline]
    fn is(&self, symbol: &Symbol) -> bool {
        inner::<ImmutableString>(self.0).is_some_and(|text| text.as_str() == &*symbol.text)
    }

    fn known_move(&self) -> Option<Move> {
        match inner::<Record>(self.0)?.0.shape {
            RecordKind::Term(mv) => mv,
            RecordKind::Fields(_) => None,
        }
    }
}

/// Makes Rhai's values from one game's. All that bots share is made here, before any of them runs.
pub struct RhaiConverter {
    api: Rc<Api>,
    /// The text of each symbol, by its number.
    texts: Vec<ImmutableString>,
    seats: Vec<ImmutableString>,
    /// The field names of each layout of record.
    names: Vec<Rc<[Symbol]>>,
    no_names: Rc<[Symbol]>,
}

impl RhaiConverter {
    pub fn new(api: Rc<Api>) -> RhaiConverter {
        let texts = api.symbols().texts().iter().map(|text| (**text).into()).collect();
        let seats = api.info().seats.iter().map(Into::into).collect();
        let names = api.symbols().layout_names().iter().map(|names| names[..].into()).collect();
        RhaiConverter { api, texts, seats, names, no_names: Rc::new([]) }
    }

    /// The names of all records' fields. A name may come more than once.
    pub fn field_names(&self) -> impl Iterator<Item = &Symbol> {
        self.names.iter().flat_map(|names| names.iter())
    }

    /// Converts an answer. What the result holds is counted against the bot, and nothing else.
    #[inline]
    pub fn answer(&self, answer: &Answer<'_>) -> Dynamic {
        let list = |items: &mut dyn Iterator<Item = Dynamic>| Dynamic::from_array(items.collect());
        meter::counted(|| match *answer {
            Answer::Nothing => Dynamic::UNIT,
            Answer::Bool(truth) => truth.into(),
            Answer::Int(number) => number.into(),
            Answer::Words(encoding, words) => self.words(encoding, words),
            Answer::Move(mv) => self.one_move(mv),
            Answer::Moves(moves) => list(&mut moves.iter().map(|mv| self.one_move(*mv))),
            Answer::Seats(seats) => list(&mut seats.iter().map(|s| self.seats[s].clone().into())),
            Answer::BySeat(numbers) => {
                let entries = self.seats.iter().zip(numbers);
                Dynamic::from_map(entries.map(|(s, n)| (s.as_str().into(), (*n).into())).collect())
            }
            Answer::Facts(ref facts) => list(&mut facts.iter().map(|fact| self.value(fact, None))),
            Answer::State(bytes) => Dynamic::from(GameObject(Some(Rc::new(bytes.to_vec())))),
        })
    }

    fn words(&self, encoding: &Encoding, mut words: &[Word]) -> Dynamic {
        match &encoding.kind {
            EncodingKind::Set(element) => {
                Dynamic::from_array(Type::elements(words).map(|n| self.nth(element, n)).collect())
            }
            _ if words[0] == UNDEF => Dynamic::UNIT,
            EncodingKind::Bool => (words[0] != 0).into(),
            EncodingKind::Int { .. } => words[0].into(),
            EncodingKind::Enum(members) => self.texts[members[words[0] as usize].id].clone().into(),
            EncodingKind::Record { layout, fields, .. } => {
                let part = |field: &Encoding| {
                    let part = self.words(field, words);
                    words = &words[field.width..];
                    part
                };
                Record::make(
                    RecordKind::Fields(self.names[*layout].clone()),
                    fields.iter().map(part),
                )
            }
        }
    }

    fn nth(&self, encoding: &Encoding, ordinal: u64) -> Dynamic {
        let mut words: SmallVec<Word, 8> = smallvec::from_elem(0, encoding.width);
        encoding.write_nth(ordinal, &mut words);
        self.words(encoding, &words)
    }

    fn one_move(&self, mv: Move) -> Dynamic {
        match self.api.move_encoding() {
            Some(encoding) => self.nth(encoding, mv.0),
            None => {
                let term = meter::uncounted(|| self.api.term(mv));
                let converted = self.value(&term, Some(mv));
                meter::uncounted(|| drop(term));
                converted
            }
        }
    }

    fn value(&self, value: &Value, mv: Option<Move>) -> Dynamic {
        let part = |part| self.value(part, None);
        match value {
            Value::Undef => Dynamic::UNIT,
            Value::Bool(truth) => (*truth).into(),
            Value::Int(number) => (*number).into(),
            Value::Symbol(text) => (**text).into(),
            Value::Set(elements) => Dynamic::from_array(elements.iter().map(part).collect()),
            Value::Tuple(parts) => {
                Record::make(RecordKind::Fields(self.no_names.clone()), parts.iter().map(part))
            }
            Value::Term(name, parts) => Record::make(
                RecordKind::Term(mv),
                std::iter::once((**name).into()).chain(parts.iter().map(part)),
            ),
        }
    }
}
