//! Facts and moves as terms, and patterns over them.
//!
//! A term is its name followed by its arguments; an ASM fact has its value last. In a pattern,
//! `"?"` matches anything, and `"?x"` matches the same thing wherever it stands.

use std::sync::Arc;

use agon_core::{Fact, Move, Turn, Value};

use super::bot_value::{BotValue, ValueView, items, show, text_of};
use super::session::pay;
use super::{Api, BotSession, Refusal, Symbol, forward, tariff};

/// How deep a bot's term may be, and how many parts it may have.
const DEPTH: u32 = 64;
const PARTS: u64 = 4096;

/// The facts of the state that was asked about last.
#[derive(Default)]
pub(super) struct FactIndex {
    of: Option<FactSource>,
    terms: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FactSource {
    Step(u32),
    Fork(u64),
}

/// The value with its numerals as integers, so that bots can compute with them.
pub(super) fn with_numbers(value: Value) -> Value {
    match value {
        Value::Symbol(text) => match text.parse::<i64>() {
            Ok(number) if number.to_string() == *text => Value::Int(number),
            _ => Value::Symbol(text),
        },
        Value::Term(name, parts) => {
            Value::Term(name, parts.into_iter().map(with_numbers).collect())
        }
        Value::Tuple(parts) => Value::Tuple(parts.into_iter().map(with_numbers).collect()),
        other => other,
    }
}

fn term_of(Fact { name, mut arguments, value }: Fact) -> Value {
    arguments.extend(value);
    with_numbers(if arguments.is_empty() {
        Value::Symbol(name)
    } else {
        Value::Term(name, arguments)
    })
}

fn parts(value: &Value) -> &[Value] {
    match value {
        Value::Tuple(parts) | Value::Set(parts) | Value::Term(_, parts) => parts,
        _ => &[],
    }
}

/// How many values it consists of, itself included.
pub(crate) fn size(value: &Value) -> u64 {
    1 + parts(value).iter().map(size).sum::<u64>()
}

/// Reads any plain value. Tables become tuples, with named items in the order of the layout that
/// has those names, or else in that of the alphabet.
/// `None` if it holds anything else, or more than `room` parts.
pub(super) fn read_value<G: BotValue>(
    input: &G,
    layouts: &[Vec<Symbol>],
    depth: u32,
    room: &mut u64,
) -> Option<Value> {
    *room = room.checked_sub(1)?;
    Some(match input.view() {
        ValueView::Nothing => Value::Undef,
        ValueView::Bool(truth) => Value::Bool(truth),
        ValueView::Int(number) => Value::Int(number),
        view @ ValueView::Number(number) => {
            view.integer().map_or_else(|| Value::symbol(&format!("{number:?}")), Value::Int)
        }
        ValueView::Text(text) => {
            *room = room.checked_sub(text.len() as u64 / 8)?;
            Value::symbol(&text_of(text, text.len()))
        }
        ValueView::Other(_) => return None,
        ValueView::Table => {
            let depth = depth.checked_sub(1)?;
            let mut fields = if input.item(0).is_none() { input.fields(16) } else { Vec::new() };
            let place =
                |layout: &[Symbol], name: &str| layout.iter().position(|own| *own.text == *name);
            let layout = layouts.iter().find(|layout| {
                layout.len() == fields.len()
                    && fields.iter().all(|(name, _)| place(layout, name).is_some())
            });
            match layout {
                Some(layout) => fields.sort_by_key(|(name, _)| place(layout, name)),
                None => fields.sort_by(|a, b| a.0.cmp(&b.0)),
            }
            let all = items(input).chain(fields.into_iter().map(|(_, value)| value));
            Value::Tuple(
                all.map(|part| read_value(&part, layouts, depth, room)).collect::<Option<_>>()?,
            )
        }
    })
}

fn read_paid<G: BotValue>(api: &Api, input: &G, fuel: &mut i64) -> Result<Option<Value>, Refusal> {
    let mut room = PARTS;
    let value = read_value(input, api.symbols.layout_names(), DEPTH, &mut room);
    pay(fuel, (PARTS - room) * 2 * tariff::ITEM)?;
    Ok(value)
}

/// The move that a term, a list or a move's text stands for.
pub(super) fn read_move<G: BotValue>(
    api: &Api,
    input: &G,
    fuel: &mut i64,
) -> Result<Option<Move>, Refusal> {
    fn term(value: Value) -> Value {
        match value {
            Value::Tuple(parts) if !parts.is_empty() => {
                let name = Arc::from(parts[0].to_string());
                Value::Term(name, parts.into_iter().skip(1).map(term).collect())
            }
            other => other,
        }
    }
    if let Some(mv) = input.known_move() {
        return Ok(Some(mv));
    }
    Ok(read_paid(api, input, fuel)?.and_then(|value| {
        let text = term(value).to_string();
        let mut rest = text.as_str();
        api.game.read_move(&mut rest).filter(|_| rest.trim().is_empty())
    }))
}

/// The pattern that a text such as `(cell ?x ?x b)` spells. Any other value is its own pattern.
fn spelt_out(pattern: Value) -> Option<Value> {
    let text = match &pattern {
        Value::Symbol(text) if text.starts_with('(') => {
            text.replace('(', " ( ").replace(')', " ) ")
        }
        _ => return Some(pattern),
    };
    let mut open = vec![Vec::new()];
    for word in text.split_whitespace() {
        let part = match word {
            "(" if open.len() > DEPTH as usize => return None,
            "(" => {
                open.push(Vec::new());
                continue;
            }
            ")" => Value::Tuple(open.pop()?),
            _ => Value::symbol(word),
        };
        open.last_mut()?.push(part);
    }
    let [mut outermost] = <[Vec<Value>; 1]>::try_from(open).ok()?;
    outermost.pop().filter(|_| outermost.is_empty())
}

/// What the named variables of a pattern have matched so far.
type Bindings<'a> = Vec<(&'a str, &'a Value)>;

fn variable(pattern: &Value) -> Option<&str> {
    match pattern {
        Value::Undef => Some(""),
        Value::Symbol(text) => text.strip_prefix('?'),
        _ => None,
    }
}

/// GDL does not tell upper from lower case.
fn is_name(pattern: &Value, name: &str) -> bool {
    matches!(pattern, Value::Symbol(text) if text.eq_ignore_ascii_case(name))
}

fn matches<'a>(pattern: &'a Value, value: &'a Value, bound: &mut Bindings<'a>) -> bool {
    if let Some(name) = variable(pattern) {
        if let Some((_, earlier)) = bound.iter().find(|(known, _)| *known == name) {
            return *earlier == value;
        }
        bound.extend((!name.is_empty()).then_some((name, value)));
        return true;
    }
    match (pattern, value) {
        (Value::Tuple(patterns), Value::Term(..)) => matches_term(patterns, value, false, bound),
        (Value::Tuple(patterns), Value::Tuple(parts) | Value::Set(parts)) => {
            patterns.len() == parts.len()
                && patterns.iter().zip(parts).all(|(pattern, part)| matches(pattern, part, bound))
        }
        (_, Value::Symbol(name)) => is_name(pattern, name),
        _ => pattern == value,
    }
}

/// With `open`, the term may have more arguments than the pattern.
fn matches_term<'a>(
    patterns: &'a [Value],
    term: &'a Value,
    open: bool,
    bound: &mut Bindings<'a>,
) -> bool {
    let Some((head, patterns)) = patterns.split_first() else { return open };
    let arguments = parts(term);
    let named = match term {
        Value::Term(name, _) => variable(head).is_some() || is_name(head, name),
        _ => matches(head, term, bound),
    };
    named
        && (patterns.len() == arguments.len() || open && patterns.len() < arguments.len())
        && patterns.iter().zip(arguments).all(|(pattern, part)| matches(pattern, part, bound))
}

impl BotSession {
    /// Up to `most` of the facts that start as the pattern does.
    pub(super) fn matching<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        inputs: &[G],
        most: usize,
    ) -> Result<Vec<&Value>, Refusal> {
        let mut patterns = Vec::with_capacity(inputs.len());
        for part in inputs {
            let pattern =
                read_paid(&self.api, part, &mut self.fuel)?.and_then(spelt_out).ok_or_else(
                    || Refusal::error(format!("{} cannot be part of a pattern", show(part))),
                )?;
            patterns.push(with_numbers(pattern));
        }
        if let [Value::Tuple(whole)] = &mut patterns[..] {
            patterns = std::mem::take(whole);
        }
        self.index_facts(turn, state)?;
        let terms = &self.facts.terms;
        let width: u64 = patterns.iter().map(size).sum();
        pay(&mut self.fuel, terms.len() as u64 * (1 + width / 4))?;
        let mut bound = Vec::new();
        let found = terms.iter().filter(|term| {
            bound.clear();
            matches_term(&patterns, term, true, &mut bound)
        });
        let found: Vec<&Value> = found.take(most).collect();
        pay(&mut self.fuel, found.iter().map(|term| size(term)).sum::<u64>() * tariff::ITEM)?;
        Ok(found)
    }

    fn index_facts(&mut self, turn: &mut Turn<'_>, state: Option<&[u8]>) -> Result<(), Refusal> {
        let origin =
            state.map(forward::number).map_or(FactSource::Step(turn.step()), FactSource::Fork);
        if self.facts.of == Some(origin) {
            return Ok(());
        }
        let facts = match state {
            None => turn.facts(),
            Some(state) => {
                pay(&mut self.fuel, 8 * tariff::state_copy(state))?;
                let machine = self.forward.enter(state, &mut self.fuel)?;
                machine.facts(Some(turn.seat())).map_err(forward::failed)?
            }
        };
        let terms: Vec<Value> = facts.into_iter().map(term_of).collect();
        let price = terms.iter().map(size).sum::<u64>() * 2 * tariff::ITEM;
        self.facts = FactIndex { of: Some(origin), terms };
        pay(&mut self.fuel, price + tariff::playout_step(self.api.info()))
    }
}
