//! Reading the values that a bot hands over.

use std::fmt::Write;

use agon_core::{Move, Word, closest, listed};

use super::{Encoding, EncodingKind, Symbol};

/// A value of the bot's language. Reading it runs none of the bot's code.
pub trait BotValue: Sized {
    /// What the language calls the absence of a value.
    const NOTHING: &'static str;

    fn view(&self) -> ValueView<'_>;

    /// A table's item by position, from 0.
    fn item(&self, index: usize) -> Option<Self>;

    /// A table's item by name.
    fn field(&self, name: &Symbol) -> Option<Self>;

    /// Up to `most` of a table's named items.
    fn fields(&self, most: usize) -> Vec<(String, Self)>;

    /// Whether this is the text of `symbol`.
    fn is(&self, symbol: &Symbol) -> bool {
        matches!(self.view(), ValueView::Text(text) if text == symbol.text.as_bytes())
    }

    /// The move, if this is a term that the language made for one and still knows.
    fn known_move(&self) -> Option<Move> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueView<'a> {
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

impl ValueView<'_> {
    /// The integer, also when it is written `3.0`.
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        match self {
            ValueView::Int(number) => Some(number),
            ValueView::Number(number) if number == number as i64 as f64 => Some(number as i64),
            _ => None,
        }
    }
}

/// Appends the words of `input`. `None` if it is no value of that type.
#[inline(always)]
pub(super) fn read<G: BotValue>(
    encoding: &Encoding,
    input: &G,
    words: &mut Vec<Word>,
) -> Option<()> {
    match &encoding.kind {
        EncodingKind::Record { names, fields, .. } => read_record(names, fields, input, words),
        EncodingKind::Set(element) => read_set(encoding.width, element, input, words),
        _ => read_word(encoding, input).map(|word| words.push(word)),
    }
}

/// The word of a boolean, an integer or an enum's member.
#[inline(always)]
pub(super) fn read_word<G: BotValue>(encoding: &Encoding, input: &G) -> Option<Word> {
    match &encoding.kind {
        EncodingKind::Int { low, high } => input.view().integer().filter(|n| low <= n && n <= high),
        EncodingKind::Enum(members) => match members.iter().position(|member| input.is(member)) {
            Some(position) => Some(position as Word),
            None => numbered_member(members, input),
        },
        _ => match input.view() {
            ValueView::Bool(truth) => Some(truth.into()),
            _ => None,
        },
    }
}

/// A GDL role may be a numeral, which facts hold as an integer.
#[cold]
fn numbered_member<G: BotValue>(members: &[Symbol], input: &G) -> Option<Word> {
    let text = input.view().integer()?.to_string();
    members.iter().position(|member| *member.text == text).map(|position| position as Word)
}

#[inline(always)]
fn read_record<G: BotValue>(
    names: &[Symbol],
    fields: &[Encoding],
    input: &G,
    words: &mut Vec<Word>,
) -> Option<()> {
    let mut by_position = false;
    for (index, encoding) in fields.iter().enumerate() {
        let field = names.get(index).and_then(|name| input.field(name)).or_else(|| {
            by_position = true;
            input.item(index)
        })?;
        match encoding.kind {
            EncodingKind::Record { .. } => read_nested(encoding, &field, words)?,
            _ => words.push(read_word(encoding, &field)?),
        }
    }
    (!by_position || input.item(fields.len()).is_none()).then_some(())
}

#[inline(never)]
fn read_nested<G: BotValue>(encoding: &Encoding, input: &G, words: &mut Vec<Word>) -> Option<()> {
    read(encoding, input, words)
}

#[inline(never)]
fn read_set<G: BotValue>(
    width: usize,
    encoding: &Encoding,
    input: &G,
    words: &mut Vec<Word>,
) -> Option<()> {
    (input.view() == ValueView::Table).then_some(())?;
    let start = words.len();
    words.resize(start + width, 0);
    // A longer list could only repeat elements, and reading it would not be paid for.
    for (count, element) in items(input).enumerate() {
        (count < 64 * width).then_some(())?;
        read_nested(encoding, &element, words)?;
        let ordinal = encoding.ty.ordinal(&words[start + width..])? as usize;
        words.truncate(start + width);
        words[start + ordinal / 64] |= 1 << (ordinal % 64);
    }
    Some(())
}

pub(super) fn items<G: BotValue>(input: &G) -> impl Iterator<Item = G> {
    (0..).map_while(|index| input.item(index))
}

/// Says how `input` differs from what `encoding` asks for.
pub(super) fn mismatch<G: BotValue>(encoding: &Encoding, input: &G) -> String {
    let mut message = format!("must be {}, not {}", expected(encoding), show(input));
    if let (EncodingKind::Enum(members), ValueView::Text(text)) = (&encoding.kind, input.view())
        && let Ok(text) = str::from_utf8(&text[..text.len().min(101)])
        && let Some(meant) = closest(text, members.iter().map(|member| &*member.text))
    {
        let _ = write!(message, "; did you mean \"{meant}\"?");
    }
    message
}

fn expected(encoding: &Encoding) -> String {
    match &encoding.kind {
        EncodingKind::Bool => "true or false".to_owned(),
        EncodingKind::Int { high: i64::MAX, .. } => "an integer".to_owned(),
        EncodingKind::Int { low, high } => format!("an integer from {low} to {high}"),
        EncodingKind::Enum(members) => {
            format!("one of {}", listed(members.iter().map(|one| format!("{:?}", one.text)), 12))
        }
        EncodingKind::Record { names, fields, .. } => {
            let field = |(index, field): (usize, &Encoding)| match names.get(index) {
                Some(name) => format!("{}: {}", name.text, field.ty),
                None => field.ty.to_string(),
            };
            format!("a record ({})", listed(fields.iter().enumerate().map(field), 12))
        }
        EncodingKind::Set(element) => format!("a list, each item {}", expected(element)),
    }
}

/// A value as a message shows it, cut short if it is large.
pub fn show<G: BotValue>(input: &G) -> String {
    show_within(input, 2)
}

fn show_within<G: BotValue>(input: &G, depth: u32) -> String {
    const MOST: usize = 6;
    match input.view() {
        ValueView::Nothing => G::NOTHING.to_owned(),
        ValueView::Bool(truth) => truth.to_string(),
        ValueView::Int(number) => number.to_string(),
        ValueView::Number(number) => format!("{number:?}"),
        ValueView::Text(text) => format!("\"{}\"", short(&text_of(text, 100))),
        ValueView::Other(what) => what.to_owned(),
        ValueView::Table if depth == 0 => "{…}".to_owned(),
        ValueView::Table => {
            let mut fields = input.fields(MOST + 1);
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            let inner = |value: &G| show_within(value, depth - 1);
            let named =
                fields.iter().map(|(name, value)| format!("{} = {}", short(name), inner(value)));
            let mut parts: Vec<String> =
                items(input).map(|item| inner(&item)).chain(named).take(MOST + 1).collect();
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
