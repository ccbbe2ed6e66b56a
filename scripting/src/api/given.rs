//! Reading the values that a bot hands over.

use std::fmt::Write;

use agon_core::{Move, Word, closest, listed};

use super::{Form, Kind, Symbol};

/// A value of the bot's language. Reading it runs none of the bot's code.
pub trait Given: Sized {
    /// What the language calls the absence of a value.
    const NOTHING: &'static str;

    fn view(&self) -> View<'_>;

    /// A table's item by position, from 0.
    fn item(&self, index: usize) -> Option<Self>;

    /// A table's item by name.
    fn field(&self, name: &Symbol) -> Option<Self>;

    /// Up to `most` of a table's named items.
    fn fields(&self, most: usize) -> Vec<(String, Self)>;

    /// Whether this is the text of `symbol`.
    fn is(&self, symbol: &Symbol) -> bool {
        matches!(self.view(), View::Text(text) if text == symbol.text.as_bytes())
    }

    /// The move, if this is a term that the language made for one and still knows.
    fn known_move(&self) -> Option<Move> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View<'a> {
    Nothing,
    Bool(bool),
    Int(i64),
    Number(f64),
    Text(&'a [u8]),
    /// A list, map, record or term.
    Table,
    /// Anything else, described: "a function".
    Other(&'static str),
}

impl View<'_> {
    /// The integer, also when it is written `3.0`.
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        match self {
            View::Int(number) => Some(number),
            View::Number(number) if number == number as i64 as f64 => Some(number as i64),
            _ => None,
        }
    }
}

/// Appends the words of `given`. `None` if it is no value of that form.
#[inline(always)]
pub(super) fn read<G: Given>(form: &Form, given: &G, words: &mut Vec<Word>) -> Option<()> {
    match &form.kind {
        Kind::Record { names, fields, .. } => read_record(names, fields, given, words),
        Kind::Set(element) => read_set(form.width, element, given, words),
        _ => read_word(form, given).map(|word| words.push(word)),
    }
}

/// The word of a boolean, an integer or an enum's member.
#[inline(always)]
pub(super) fn read_word<G: Given>(form: &Form, given: &G) -> Option<Word> {
    match &form.kind {
        Kind::Int { low, high } => given.view().integer().filter(|n| low <= n && n <= high),
        Kind::Enum(members) => match members.iter().position(|member| given.is(member)) {
            Some(position) => Some(position as Word),
            None => numbered_member(members, given),
        },
        _ => match given.view() {
            View::Bool(truth) => Some(truth.into()),
            _ => None,
        },
    }
}

/// A GDL role may be a numeral, which facts hold as an integer.
#[cold]
fn numbered_member<G: Given>(members: &[Symbol], given: &G) -> Option<Word> {
    let text = given.view().integer()?.to_string();
    members.iter().position(|member| *member.text == text).map(|position| position as Word)
}

#[inline(always)]
fn read_record<G: Given>(
    names: &[Symbol],
    fields: &[Form],
    given: &G,
    words: &mut Vec<Word>,
) -> Option<()> {
    let mut by_position = false;
    for (index, form) in fields.iter().enumerate() {
        let field = names.get(index).and_then(|name| given.field(name)).or_else(|| {
            by_position = true;
            given.item(index)
        })?;
        match form.kind {
            Kind::Record { .. } => read_nested(form, &field, words)?,
            _ => words.push(read_word(form, &field)?),
        }
    }
    (!by_position || given.item(fields.len()).is_none()).then_some(())
}

#[inline(never)]
fn read_nested<G: Given>(form: &Form, given: &G, words: &mut Vec<Word>) -> Option<()> {
    read(form, given, words)
}

#[inline(never)]
fn read_set<G: Given>(width: usize, form: &Form, given: &G, words: &mut Vec<Word>) -> Option<()> {
    (given.view() == View::Table).then_some(())?;
    let start = words.len();
    words.resize(start + width, 0);
    // A longer list could only repeat elements, and reading it would not be paid for.
    for (count, element) in items(given).enumerate() {
        (count < 64 * width).then_some(())?;
        read_nested(form, &element, words)?;
        let ordinal = form.ty.ordinal(&words[start + width..])? as usize;
        words.truncate(start + width);
        words[start + ordinal / 64] |= 1 << (ordinal % 64);
    }
    Some(())
}

pub(super) fn items<G: Given>(given: &G) -> impl Iterator<Item = G> {
    (0..).map_while(|index| given.item(index))
}

/// Says how `given` differs from what `form` asks for.
pub(super) fn mismatch<G: Given>(form: &Form, given: &G) -> String {
    let mut message = format!("must be {}, not {}", expected(form), show(given));
    if let (Kind::Enum(members), View::Text(text)) = (&form.kind, given.view())
        && let Ok(text) = str::from_utf8(&text[..text.len().min(101)])
        && let Some(meant) = closest(text, members.iter().map(|member| &*member.text))
    {
        let _ = write!(message, "; did you mean \"{meant}\"?");
    }
    message
}

fn expected(form: &Form) -> String {
    match &form.kind {
        Kind::Bool => "true or false".to_owned(),
        Kind::Int { high: i64::MAX, .. } => "an integer".to_owned(),
        Kind::Int { low, high } => format!("an integer from {low} to {high}"),
        Kind::Enum(members) => {
            format!("one of {}", listed(members.iter().map(|one| format!("{:?}", one.text)), 12))
        }
        Kind::Record { names, fields, .. } => {
            let field = |(index, field): (usize, &Form)| match names.get(index) {
                Some(name) => format!("{}: {}", name.text, field.ty),
                None => field.ty.to_string(),
            };
            format!("a record ({})", listed(fields.iter().enumerate().map(field), 12))
        }
        Kind::Set(element) => format!("a list, each item {}", expected(element)),
    }
}

/// A value as a message shows it, cut short if it is large.
pub fn show<G: Given>(given: &G) -> String {
    show_within(given, 2)
}

fn show_within<G: Given>(given: &G, depth: u32) -> String {
    const MOST: usize = 6;
    match given.view() {
        View::Nothing => G::NOTHING.to_owned(),
        View::Bool(truth) => truth.to_string(),
        View::Int(number) => number.to_string(),
        View::Number(number) => format!("{number:?}"),
        View::Text(text) => format!("\"{}\"", short(&text_of(text, 100))),
        View::Other(what) => what.to_owned(),
        View::Table if depth == 0 => "{…}".to_owned(),
        View::Table => {
            let mut fields = given.fields(MOST + 1);
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            let inner = |value: &G| show_within(value, depth - 1);
            let named =
                fields.iter().map(|(name, value)| format!("{} = {}", short(name), inner(value)));
            let mut parts: Vec<String> =
                items(given).map(|item| inner(&item)).chain(named).take(MOST + 1).collect();
            if let Some(last) = parts.get_mut(MOST) {
                *last = "…".to_owned();
            }
            format!("{{{}}}", parts.join(", "))
        }
    }
}

/// Up to `most` bytes of one of a bot's strings, which need not be UTF-8.
pub fn text_of(bytes: &[u8], most: usize) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(most)]).into_owned()
}

pub(super) fn short(text: &str) -> String {
    match text.floor_char_boundary(60) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}
