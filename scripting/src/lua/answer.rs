//! The bot API's answers, as Lua's values.
//!
//! Records and terms are read-only tables, and equal ones are the same table. So `==` compares
//! them, they work as keys, and handing over a known one allocates nothing.

use agon_core::{Move, Type, UNDEF, Value, Word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ffi::{RawValue, tag};
use super::heap::{LuaHeap, LuaValue};
use super::state::HostObjects;
use crate::api::{Answer, Api, Encoding, EncodingKind, Symbol};

/// The most moves whose terms are kept for a whole match.
const PINNED_MOVES: usize = 1 << 14;

/// The terms that stand for moves. A move's number may differ between runs, so it is kept out of
/// Lua's tables, whose layout decides about fuel.
#[derive(Default)]
pub struct MoveTerms {
    by_move: FxHashMap<Move, RawValue>,
    by_object: FxHashMap<u64, Move>,
}

impl MoveTerms {
    pub fn move_of(&self, value: LuaValue<'_>) -> Option<Move> {
        let is_object = matches!(value.tag(), tag::TABLE | tag::SHORT_STRING);
        self.by_object.get(&value.raw().bits).copied().filter(|_| is_object)
    }
}

/// Converts answers for one call.
pub struct LuaConverter<'a, 'h> {
    heap: LuaHeap<'h>,
    objects: &'h HostObjects<'h>,
    api: &'a Api,
    terms: &'a mut MoveTerms,
}

impl<'a, 'h> LuaConverter<'a, 'h> {
    /// # Safety
    /// `terms` has been used only with the state of `heap`, and only since its last reset.
    #[inline(always)]
    pub unsafe fn new(
        heap: LuaHeap<'h>,
        objects: &'h HostObjects<'h>,
        api: &'a Api,
        terms: &'a mut MoveTerms,
    ) -> Self {
        LuaConverter { heap, objects, api, terms }
    }

    #[inline(always)]
    pub fn answer(&mut self, answer: Answer<'_>) -> LuaValue<'h> {
        match answer {
            Answer::Words(encoding, words) => self.words(encoding, words),
            _ => self.any_answer(answer),
        }
    }

    #[inline(never)]
    fn any_answer(&mut self, answer: Answer<'_>) -> LuaValue<'h> {
        let (heap, seats) = (self.heap, &self.objects.seats);
        match answer {
            Answer::Words(encoding, words) => self.words(encoding, words),
            Answer::Nothing => LuaValue::NIL,
            Answer::Bool(truth) => LuaValue::boolean(truth),
            Answer::Int(number) => LuaValue::integer(number),
            Answer::Move(mv) => self.mv(mv),
            Answer::Moves(moves) => heap.list(moves.len(), moves.iter().map(|mv| self.mv(*mv))),
            Answer::Seats(some) => heap.list(some.len(), some.iter().map(|seat| seats[seat])),
            Answer::BySeat(numbers) => {
                let table = heap.table(numbers.len());
                for (seat, number) in seats.iter().zip(numbers) {
                    heap.set(table, *seat, LuaValue::float(*number));
                }
                table
            }
            Answer::Facts(facts) => heap.list(facts.len(), facts.iter().map(|f| self.value(f))),
            Answer::State(bytes) => heap.userdata(bytes, self.objects.state_metatable),
        }
    }

    #[inline(always)]
    fn words(&self, encoding: &Encoding, words: &[Word]) -> LuaValue<'h> {
        match &encoding.kind {
            EncodingKind::Set(element) => self.set(element, words),
            _ if words[0] == UNDEF => LuaValue::NIL,
            EncodingKind::Bool => LuaValue::boolean(words[0] != 0),
            EncodingKind::Int { .. } => LuaValue::integer(words[0]),
            EncodingKind::Enum(members) => self.objects.symbols[members[words[0] as usize].id],
            EncodingKind::Record { layout, names, fields } => {
                let key = self.record_key(*layout, words);
                match self.objects.interned.get(key) {
                    known if known.tag() == tag::TABLE => known,
                    _ => self.new_record(key, *layout, names, fields, words),
                }
            }
        }
    }

    #[inline(never)]
    fn set(&self, element: &Encoding, words: &[Word]) -> LuaValue<'h> {
        let count: u32 = words.iter().map(|word| word.count_ones()).sum();
        self.heap.list(count as usize, Type::elements(words).map(|n| self.nth(element, n)))
    }

    #[inline(always)]
    fn nth(&self, encoding: &Encoding, ordinal: u64) -> LuaValue<'h> {
        match &encoding.kind {
            EncodingKind::Enum(members) => self.objects.symbols[members[ordinal as usize].id],
            EncodingKind::Int { low, .. } => LuaValue::integer(low + ordinal as i64),
            _ => self.decoded(encoding, ordinal),
        }
    }

    #[inline(never)]
    fn decoded(&self, encoding: &Encoding, ordinal: u64) -> LuaValue<'h> {
        let mut words: SmallVec<Word, 8> = smallvec::from_elem(0, encoding.width);
        encoding.write_nth(ordinal, &mut words);
        self.words(encoding, &words)
    }

    /// An integer if the record is small enough, and else a string.
    #[inline]
    fn record_key(&self, layout: usize, words: &[Word]) -> LuaValue<'h> {
        const BITS: usize = 12;
        let shifted = |word: &Word| word.wrapping_add(1 << (BITS - 2)) as u64;
        if layout < 64 && words.len() <= 4 && words.iter().all(|word| shifted(word) >> BITS == 0) {
            let packed = words.iter().fold(0, |packed, word| packed << BITS | shifted(word));
            // Lua hashes by a remainder, under which the cells of a grid would collide.
            let spread = (packed << 6 | layout as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            return LuaValue::integer(spread as i64);
        }
        let numbers = [layout as Word].into_iter().chain(words.iter().copied());
        let bytes: Vec<u8> =
            std::iter::once(b'r').chain(numbers.flat_map(Word::to_le_bytes)).collect();
        self.heap.string(&bytes)
    }

    #[inline(never)]
    fn new_record(
        &self,
        key: LuaValue<'h>,
        layout: usize,
        names: &[Symbol],
        fields: &[Encoding],
        mut words: &[Word],
    ) -> LuaValue<'h> {
        let values = fields.iter().map(|field| {
            self.words(field, words.split_off(..field.width).expect("a record has its words"))
        });
        let table = if names.is_empty() {
            self.heap.list(fields.len(), values)
        } else {
            let table = self.heap.table(names.len());
            for (name, value) in names.iter().zip(values) {
                self.heap.set(table, self.objects.symbols[name.id], value);
            }
            table
        };
        self.heap.set(self.objects.interned, key, table);
        self.heap.freeze(table, self.objects.record_metatables[layout])
    }

    #[inline(always)]
    fn mv(&mut self, mv: Move) -> LuaValue<'h> {
        match self.api.move_encoding() {
            Some(encoding) => self.nth(encoding, mv.0),
            // SAFETY: see `new`; the state pins each term that is in `by_move`.
            None if let Some(term) = self.terms.by_move.get(&mv) => unsafe {
                LuaValue::from_raw(*term)
            },
            None => self.new_move(mv),
        }
    }

    #[inline(never)]
    fn new_move(&mut self, mv: Move) -> LuaValue<'h> {
        let term = self.value(&self.api.term(mv));
        let count = self.terms.by_move.len();
        if count < PINNED_MOVES {
            self.heap.set(self.objects.pinned, LuaValue::integer(count as i64 + 1), term);
            self.terms.by_move.insert(mv, term.raw());
            if term.tag() != tag::INTEGER {
                self.terms.by_object.insert(term.raw().bits, mv);
            }
        }
        term
    }

    fn value(&self, value: &Value) -> LuaValue<'h> {
        let heap = self.heap;
        let (name, parts, metatable) = match value {
            Value::Undef => return LuaValue::NIL,
            Value::Bool(truth) => return LuaValue::boolean(*truth),
            Value::Int(number) => return LuaValue::integer(*number),
            Value::Symbol(text) => return heap.string(text.as_bytes()),
            Value::Term(name, parts) => (Some(name), parts, self.objects.term_metatable),
            Value::Tuple(parts) | Value::Set(parts) => (None, parts, self.objects.tuple_metatable),
        };
        let key = heap.string(format!("t{value}").as_bytes());
        let known = self.objects.interned.get(key);
        if known.tag() == tag::TABLE {
            return known;
        }
        let name = name.map(|name| heap.string(name.as_bytes()));
        let items: SmallVec<LuaValue<'h>, 8> =
            name.into_iter().chain(parts.iter().map(|part| self.value(part))).collect();
        let table = heap.freeze(heap.list(items.len(), items), metatable);
        heap.set(self.objects.interned, key, table);
        table
    }
}
