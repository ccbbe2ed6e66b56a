//! What the functions of Rhai's library cost.
//!
//! Rhai counts a call as one operation. The meter sees what it allocates, but only afterwards. So
//! a function that walks a container pays first, and one that can allocate many times what it was
//! given checks first that there is room.

use std::any::TypeId;
use std::ops::{Add, Range, RangeInclusive};

use rhai::{Array, Blob, Dynamic, EvalAltResult, FnPtr, INT, ImmutableString, Map, Position};

use super::host::{self, RhaiResult};
use super::meter::{self, LimitReached};
use super::values::{GameObject, inner, items};

/// So many items or bytes are moved, compared or searched in the time of one operation.
const ITEMS_PER_OPERATION: u64 = 16;
/// Following a pointer to each value takes longer.
const WALKED_PER_OPERATION: u64 = 2;
/// The work of the call itself, which may call back into the engine.
const CALL: u64 = ITEMS_PER_OPERATION;
/// The deepest value that is turned into text. Each level measures all that it holds.
const DEEPEST_TEXT: u32 = 100;
const LONG_TEXT: u64 = meter::LONG_TEXT as u64;
const SLOT: u64 = super::blocks::VALUE_BYTES as u64;

/// How a function's work depends on its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostModel {
    /// It hands over a value without copying it, and Rhai walks all of that to store it.
    Moves,
    /// It goes through its arguments once.
    Linear,
    /// The same, and it compares the values in them.
    Compares,
    Sorts,
    /// It closes the gap after each item that it removes.
    Removes,
    /// It turns values into text.
    Formats,
    /// It makes a value of each character or byte.
    Splits,
    Pads,
    Replaces,
}

impl CostModel {
    /// `None` if the function takes constant time, apart from what it allocates.
    pub fn of(name: &str, parameters: &[TypeId]) -> Option<CostModel> {
        let text = TypeId::of::<ImmutableString>();
        let [array, map, blob, any] = [
            TypeId::of::<Array>(),
            TypeId::of::<Map>(),
            TypeId::of::<Blob>(),
            TypeId::of::<Dynamic>(),
        ];
        let first = *parameters.first()?;
        let has = |wanted: &[TypeId]| parameters.iter().any(|ty| wanted.contains(ty));
        let positions =
            [TypeId::of::<INT>(), TypeId::of::<Range<INT>>(), TypeId::of::<RangeInclusive<INT>>()];
        Some(match name {
            "take" => CostModel::Moves,
            "pad" | "blob" => CostModel::Pads,
            _ if !has(&[text, array, map, blob, any]) => return None,
            "is_empty" | "get$is_empty" | "tag" | "get$tag" | "set_tag" | "set$tag" => return None,
            "len" | "get$len" | "get" | "set" | "push" if first != text => return None,
            "contains" if first == map => return None,
            "pop" if first != text => CostModel::Moves,
            "remove" if first == map => CostModel::Moves,
            "to_string" | "to_debug" | "print" | "debug" => CostModel::Formats,
            "+" | "+=" | "append" if has(&[text]) && has(&[any]) => CostModel::Formats,
            "+" | "+=" | "append" if first != map => return None,
            "split" | "split_rev" | "to_chars" | "to_array" if first != array => CostModel::Splits,
            "==" | "!=" | "contains" | "index_of" | "dedup" if first == array || first == map => {
                CostModel::Compares
            }
            "replace" => CostModel::Replaces,
            "drain" | "retain" if first == array && !has(&positions) => CostModel::Removes,
            _ if name.starts_with("sort") || name.starts_with("order") => CostModel::Sorts,
            _ => CostModel::Linear,
        })
    }

    /// Pays for a call that is about to be made.
    pub fn pay_before(self, arguments: &[&mut Dynamic]) -> RhaiResult<()> {
        let first = length(arguments[0]);
        let (work, bytes) = match self {
            CostModel::Moves => return Ok(()),
            CostModel::Formats => {
                return arguments.iter().try_for_each(|value| pay_for_text(value));
            }
            CostModel::Linear | CostModel::Compares => {
                (arguments.iter().map(|value| length(value)).fold(CALL, u64::add), 0)
            }
            CostModel::Sorts => (first * u64::from((first | 1).ilog2()) * 4, 0),
            CostModel::Removes => (first.saturating_mul(first) / 8, 0),
            CostModel::Splits => (first, first * (SLOT * 2 + 64)),
            CostModel::Pads => padding(arguments),
            CostModel::Replaces => {
                let found = first / length(arguments[1]).max(1) + 1;
                let bytes = found.saturating_mul(length(arguments[2])) + first;
                (bytes, bytes.saturating_mul(2))
            }
        };
        let reading = match self {
            CostModel::Compares => price_of_long_texts(arguments[0]),
            CostModel::Sorts => price_of_long_texts(arguments[0]) * u64::from((first | 1).ilog2()),
            _ => 0,
        };
        settle(
            meter::reserve(bytes)
                .and_then(|()| meter::pay_measured(work / ITEMS_PER_OPERATION + reading)),
        )
    }

    /// Pays for what a call gave.
    pub fn pay_after(result: &Dynamic) -> RhaiResult<()> {
        settle(meter::pay_measured(measure(result, &|_| 0) / SLOT / WALKED_PER_OPERATION))
    }
}

/// Pays for subtracting `value`. A string or a character is removed all through another string.
pub fn pay_for_subtracting(value: &Dynamic) -> RhaiResult<()> {
    let is_text = value.is_string() || value.is_char();
    let price = || (1 + meter::longest_text()) * LONG_TEXT / 8;
    if is_text { settle(meter::pay_measured(price())) } else { Ok(()) }
}

/// Pays for the text that Rhai may read to compare with `value`, or to index by it.
pub fn pay_for_operand(value: &Dynamic, is_index: bool) -> RhaiResult<()> {
    let price = match (inner::<ImmutableString>(value), value.as_int()) {
        (Some(text), _) => text.len() as u64 / LONG_TEXT,
        _ if !is_index => 0,
        (_, Ok(index @ 0..)) => (index as u64 / LONG_TEXT).min(meter::longest_text()),
        // To count from the end, Rhai goes through the whole string.
        _ => meter::longest_text(),
    };
    if price == 0 { Ok(()) } else { settle(meter::pay_measured(price)) }
}

/// The operations that it takes to find and read the long strings in `value`.
fn price_of_long_texts(value: &Dynamic) -> u64 {
    fn work(value: &Dynamic) -> u64 {
        match inner::<ImmutableString>(value) {
            Some(text) => 1 + text.len() as u64 / LONG_TEXT * ITEMS_PER_OPERATION,
            None if value.is_shared() || value.is_variant() => 1,
            None => 1 + contents(value).map(work).sum::<u64>(),
        }
    }
    if meter::longest_text() == 0 { 0 } else { work(value) / ITEMS_PER_OPERATION }
}

/// Pays for a `switch` on `value`, which reads all the text in it.
pub fn pay_for_hashing(value: &Dynamic) -> RhaiResult<()> {
    settle(meter::pay_measured(measure(value, &|_| 0) / SLOT - 1 + price_of_long_texts(value)))
}

/// Pays for finding a function of the library, for which Rhai may try each subset of the
/// arguments as one of any type.
pub fn pay_for_resolving(arguments: usize) -> RhaiResult<()> {
    settle(meter::pay_measured((1 << arguments.min(16)) / ITEMS_PER_OPERATION))
}

/// Pays for an error on its way to a `catch`.
pub fn pay_for_catching(error: &EvalAltResult) -> RhaiResult<()> {
    match error.unwrap_inner() {
        EvalAltResult::ErrorFunctionNotFound(call, _) => {
            pay_for_resolving(call.matches(',').count() + 1)
        }
        _ => Ok(()),
    }
}

fn settle(paid: Result<(), LimitReached>) -> RhaiResult<()> {
    paid.map_err(|limit| host::limit_error(limit, Position::NONE))
}

/// The items or bytes of a container.
fn length(value: &Dynamic) -> u64 {
    let length = if value.is_shared() {
        return value.read_lock::<Dynamic>().map_or(1, |held| length(&held));
    } else if let Some(array) = inner::<Array>(value) {
        array.len()
    } else if let Some(text) = inner::<ImmutableString>(value) {
        text.len()
    } else if let Some(map) = inner::<Map>(value) {
        map.len() * 4
    } else {
        inner::<Blob>(value).map_or(1, Vec::len)
    };
    length as u64
}

/// The work and the bytes of `container.pad(length, item)` or `blob(length)`.
fn padding(arguments: &[&mut Dynamic]) -> (u64, u64) {
    let wanted = |value: &Dynamic| value.as_int().unwrap_or(0).max(0) as u64;
    match arguments {
        [array, count, item] if array.is_array() => {
            let added = wanted(count).saturating_sub(length(array));
            (added, added.saturating_mul(measure(item, &owned_bytes)))
        }
        [text, count, item] if text.is_string() => {
            let work = wanted(count).saturating_add(length(text) + length(item));
            (work.saturating_mul(4), work.saturating_mul(8))
        }
        [_, count, _] | [count, ..] => (wanted(count), wanted(count)),
        [] => (0, 0),
    }
}

/// The values in a value, without those that closures have captured.
fn contents(value: &Dynamic) -> impl Iterator<Item = &Dynamic> {
    let curried = inner::<FnPtr>(value).map(FnPtr::curry);
    let values = inner::<Map>(value).into_iter().flat_map(Map::values);
    items(value).or(curried).into_iter().flatten().chain(values)
}

/// A slot for `value` and for each value in it, and what `extra` says for each.
fn measure(value: &Dynamic, extra: &impl Fn(&Dynamic) -> u64) -> u64 {
    if value.is_shared() || value.is_int() || value.is_string() {
        return SLOT;
    }
    // Copies of a record share its parts.
    if value.is_variant() {
        return SLOT + extra(value);
    }
    let mut bytes = SLOT + extra(value);
    for part in contents(value) {
        bytes += measure(part, extra);
    }
    bytes
}

/// About what a copy of `value` allocates besides the slots of its contents.
fn owned_bytes(value: &Dynamic) -> u64 {
    const TREE_NODE: u64 = 512;
    if let Some(map) = inner::<Map>(value) {
        map.keys().map(|key| key.len() as u64 + 64).sum::<u64>() + TREE_NODE
    } else if value.is_blob() || value.is_array() {
        inner::<Blob>(value).map_or(0, Vec::len) as u64 + 64
    } else if value.is::<GameObject>() || items(value).is_some() || value.is::<FnPtr>() {
        160
    } else if value.is_variant() {
        // An iterator over characters holds them all.
        meter::counted_size(|| value.clone())
    } else {
        0
    }
}

/// Pays for turning `value` into text. Strings are shared, so that can be far larger than memory.
pub fn pay_for_text(value: &Dynamic) -> RhaiResult<()> {
    if value.is_string() {
        return Ok(());
    }
    let mut bytes = 0;
    add_text(value, DEEPEST_TEXT, &mut bytes)?;
    settle(meter::pay_measured(bytes / ITEMS_PER_OPERATION))
}

fn add_text(value: &Dynamic, depth: u32, bytes: &mut u64) -> RhaiResult<()> {
    let Some(depth) = depth.checked_sub(1) else {
        let message = format!("a value nested over {DEEPEST_TEXT} deep cannot be turned into text");
        return Err(host::error(&message, Position::NONE));
    };
    if value.is_shared() {
        settle(meter::pay(1))?;
        return value.read_lock::<Dynamic>().map_or(Ok(()), |held| add_text(&held, depth, bytes));
    }
    let keys = inner::<Map>(value).into_iter().flat_map(Map::keys).map(|key| key.len() as u64);
    *bytes += 8 + length(value) + keys.sum::<u64>();
    // Escapes make text longer, and a growing string doubles.
    settle(meter::reserve(*bytes * 4))?;
    contents(value).try_for_each(|part| add_text(part, depth, bytes))
}
