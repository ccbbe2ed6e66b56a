//! Values in a WebAssembly bot's memory: `AgonValue` of `c/agon_abi.h`.

use agon_core::{Move, Type, UNDEF, Value, Word};
use smallvec::SmallVec;

use crate::api::{
    Answer, Api, BotValue, Encoding, EncodingKind, KnownMoves, Symbol, ValueView, text_of,
};

/// A value is its kind, a count, and eight bytes of payload.
pub const SIZE: usize = 16;

const NOTHING: u32 = 0;
const BOOL: u32 = 1;
const INT: u32 = 2;
const NUMBER: u32 = 3;
const TEXT: u32 = 4;
const LIST: u32 = 5;
const MAP: u32 = 6;
const MOVE: u32 = 7;

/// The payload of [`NOTHING`], so that reading an integer takes no test.
const UNDEFINED: i64 = i32::MIN as i64;

/// A value that a bot hands over. Whatever its bytes are, reading it stays within the memory.
#[derive(Clone, Copy)]
pub struct WasmArgument<'a> {
    memory: &'a [u8],
    known: &'a KnownMoves,
    kind: u32,
    count: usize,
    payload: i64,
}

impl<'a> WasmArgument<'a> {
    /// The `index`-th value from `address` on.
    #[inline]
    pub fn at(memory: &'a [u8], known: &'a KnownMoves, address: u32, index: usize) -> Option<Self> {
        let bytes = memory.get(address as usize + index * SIZE..)?.first_chunk()?;
        let bits = u128::from_le_bytes(*bytes);
        let (kind, count, payload) =
            (bits as u32, (bits >> 32) as u32 as usize, (bits >> 64) as i64);
        Some(WasmArgument { memory, known, kind, count, payload })
    }

    fn part(&self, index: usize) -> Option<Self> {
        WasmArgument::at(self.memory, self.known, self.payload as u32, index)
    }

    fn named(&self, most: usize) -> impl Iterator<Item = (&'a [u8], Self)> {
        let count = if self.kind == MAP { self.count.min(most) } else { 0 };
        (0..count)
            .map_while(|index| Some((self.part(2 * index)?.text()?, self.part(2 * index + 1)?)))
    }

    fn text(&self) -> Option<&'a [u8]> {
        let text = self.memory.get(self.payload as u32 as usize..)?.get(..self.count);
        text.filter(|_| self.kind == TEXT)
    }
}

impl BotValue for WasmArgument<'_> {
    const NOTHING: &'static str = "an undefined value";

    #[inline]
    fn view(&self) -> ValueView<'_> {
        match self.kind {
            NOTHING => ValueView::Nothing,
            BOOL => ValueView::Bool(self.payload != 0),
            INT => ValueView::Int(self.payload),
            NUMBER => ValueView::Number(f64::from_bits(self.payload as u64)),
            TEXT => self.text().map_or(ValueView::Other("a text outside memory"), ValueView::Text),
            LIST | MAP => ValueView::Table,
            MOVE => ValueView::Other("that `Move`"),
            _ => ValueView::Other("a value of no known kind"),
        }
    }

    fn item(&self, index: usize) -> Option<Self> {
        self.part(index).filter(|_| self.kind == LIST && index < self.count)
    }

    fn field(&self, name: &Symbol) -> Option<Self> {
        let found = self.named(64).find(|(known, _)| *known == name.text.as_bytes());
        found.map(|(_, value)| value)
    }

    fn fields(&self, most: usize) -> Vec<(String, Self)> {
        self.named(most).map(|(bytes, value)| (text_of(bytes, 200), value)).collect()
    }

    fn known_move(&self) -> Option<Move> {
        self.known.at(self.payload).filter(|_| self.kind == MOVE)
    }
}

/// An answer, laid out as if it started at address 0.
#[derive(Default)]
pub struct EncodedAnswer {
    bytes: Vec<u8>,
    /// The values whose payload is an address.
    pointers: Vec<usize>,
    /// The moves of this answer that are still to get their positions, and where they stand.
    moves: Vec<(usize, Move)>,
}

impl EncodedAnswer {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Copies the answer to `address`. `None` if that is outside the memory.
    #[inline]
    pub fn deliver(&self, memory: &mut [u8], address: u32) -> Option<()> {
        let target = memory.get_mut(address as usize..)?.get_mut(..self.len())?;
        target.copy_from_slice(&self.bytes);
        for at in &self.pointers {
            let pointer = target[at + 8..].first_chunk_mut()?;
            *pointer = (u32::from_le_bytes(*pointer) + address).to_le_bytes();
        }
        Some(())
    }

    /// Lays out `answer`. Members of enums are their positions, and a state is `handle`.
    #[inline]
    pub fn answer(&mut self, api: &Api, answer: &Answer<'_>, handle: u32) {
        self.begin();
        match *answer {
            Answer::Nothing => self.put(0, NOTHING, 0, UNDEFINED),
            Answer::Bool(truth) => self.put(0, BOOL, 0, truth.into()),
            Answer::Int(number) => self.put(0, INT, 0, number),
            Answer::Words(encoding, words) => self.encoding(0, encoding, words),
            Answer::Move(mv) => self.one_move(0, api, mv),
            Answer::Moves(moves) => {
                self.list(0, moves.len(), moves, |reply, at, mv| reply.one_move(at, api, *mv));
            }
            Answer::Seats(seats) => {
                let seat = |reply: &mut EncodedAnswer, at, seat| reply.put(at, INT, 0, seat as i64);
                self.list(0, seats.len(), seats.iter(), seat);
            }
            Answer::BySeat(numbers) => self.list(0, numbers.len(), numbers, |reply, at, number| {
                reply.put(at, NUMBER, 0, number.to_bits() as i64);
            }),
            Answer::Facts(ref facts) => {
                self.list(0, facts.len(), facts.iter().copied(), EncodedAnswer::value)
            }
            Answer::State(_) => self.put(0, INT, 0, handle.into()),
        }
    }

    pub fn term(&mut self, term: &Value) {
        self.begin();
        self.value(0, term);
    }

    /// Completes an answer that has moves without a type.
    #[inline]
    pub fn number_moves(&mut self, known: &mut KnownMoves) {
        for index in 0..self.moves.len() {
            let (at, mv) = self.moves[index];
            self.put(at, MOVE, 0, known.position(mv));
        }
    }

    fn begin(&mut self) {
        self.pointers.clear();
        self.moves.clear();
        self.bytes.resize(SIZE, 0);
    }

    #[inline]
    fn put(&mut self, at: usize, kind: u32, count: usize, payload: i64) {
        let bits = u128::from(kind) | (count as u128) << 32 | u128::from(payload as u64) << 64;
        self.bytes[at..at + SIZE].copy_from_slice(&bits.to_le_bytes());
    }

    /// Makes the value `at` point to so many new zero bytes, and gives their address.
    fn point(&mut self, at: usize, kind: u32, count: usize, bytes: usize) -> usize {
        let start = self.bytes.len();
        self.bytes.resize(start + bytes.next_multiple_of(8), 0);
        self.put(at, kind, count, start as i64);
        self.pointers.push(at);
        start
    }

    fn list<T>(
        &mut self,
        at: usize,
        count: usize,
        items: impl IntoIterator<Item = T>,
        mut put: impl FnMut(&mut EncodedAnswer, usize, T),
    ) {
        let start = self.point(at, LIST, count, count * SIZE);
        for (index, item) in items.into_iter().enumerate() {
            put(self, start + index * SIZE, item);
        }
    }

    fn encoding(&mut self, at: usize, encoding: &Encoding, mut words: &[Word]) {
        match &encoding.kind {
            EncodingKind::Set(element) => {
                let nth = |reply: &mut EncodedAnswer, at, ordinal| reply.nth(at, element, ordinal);
                self.list(at, Type::elements(words).count(), Type::elements(words), nth);
            }
            _ if words[0] == UNDEF => self.put(at, NOTHING, 0, UNDEFINED),
            EncodingKind::Bool => self.put(at, BOOL, 0, words[0]),
            EncodingKind::Int { .. } | EncodingKind::Enum(_) => self.put(at, INT, 0, words[0]),
            EncodingKind::Record { fields, .. } => {
                self.list(at, fields.len(), fields, |reply, at, field| {
                    reply.encoding(at, field, words);
                    words = &words[field.width..];
                })
            }
        }
    }

    fn nth(&mut self, at: usize, encoding: &Encoding, ordinal: u64) {
        let mut words: SmallVec<Word, 8> = smallvec::from_elem(0, encoding.width);
        encoding.write_nth(ordinal, &mut words);
        self.encoding(at, encoding, &words);
    }

    fn one_move(&mut self, at: usize, api: &Api, mv: Move) {
        match api.move_encoding() {
            Some(encoding) => self.nth(at, encoding, mv.0),
            None => self.moves.push((at, mv)),
        }
    }

    fn value(&mut self, at: usize, value: &Value) {
        match value {
            Value::Undef => self.put(at, NOTHING, 0, UNDEFINED),
            Value::Bool(truth) => self.put(at, BOOL, 0, (*truth).into()),
            Value::Int(number) => self.put(at, INT, 0, *number),
            Value::Symbol(text) => {
                let start = self.point(at, TEXT, text.len(), text.len() + 1);
                self.bytes[start..][..text.len()].copy_from_slice(text.as_bytes());
            }
            Value::Tuple(parts) | Value::Set(parts) => {
                self.list(at, parts.len(), parts, EncodedAnswer::value)
            }
            Value::Term(name, parts) => {
                let name = Value::Symbol(name.clone());
                self.list(
                    at,
                    1 + parts.len(),
                    [&name].into_iter().chain(parts),
                    EncodedAnswer::value,
                );
            }
        }
    }
}
