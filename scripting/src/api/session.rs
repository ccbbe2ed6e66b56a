//! One bot's use of `game` in one match.

use std::rc::Rc;

use agon_core::{CallError, Limits, Move, Seat, Seats, Turn, Type, UNDEF, Value, Word, listed};

use super::bot_value::{self, BotValue, ValueView, show};
use super::call_cache::CallKey;
use super::facts::{self, FactIndex};
use super::forward::ForwardModel;
use super::{Api, Builtin, Encoding, EncodingKind, Member, Refusal, members, tariff};

/// What a member gives, for the language to convert.
#[derive(Debug)]
pub enum Answer<'a> {
    Nothing,
    Bool(bool),
    Int(i64),
    /// A value of the rules, which may be undefined. Records are read-only, sets are lists.
    Words(&'a Encoding, &'a [Word]),
    /// See [`Api::move_encoding`].
    Move(Move),
    Moves(&'a [Move]),
    /// A list of the seats' names.
    Seats(Seats),
    /// A map from each seat's name to a number.
    BySeat(&'a [f64]),
    /// A list of facts. A term is a read-only list of its name and arguments.
    Facts(Vec<&'a Value>),
    /// An object with the members of `game`. The language keeps these bytes in the bot's own
    /// memory, and passes them as `state` to [`BotSession::call`].
    State(&'a [u8]),
}

/// Serves one bot for one match.
pub struct BotSession {
    pub(super) api: Rc<Api>,
    /// The fuel left in this decision; negative once it has run out. The language sets it before
    /// a call and takes it back afterwards.
    pub fuel: i64,
    pub(super) arguments: Vec<Word>,
    result: Vec<Word>,
    pub(super) moves: Vec<Move>,
    pub(super) forward: ForwardModel,
    pub(super) facts: FactIndex,
}

/// Takes `price` from `fuel`.
#[inline]
pub(super) fn pay(fuel: &mut i64, price: u64) -> Result<(), Refusal> {
    *fuel = fuel.saturating_sub_unsigned(price);
    if *fuel < 0 { Err(Refusal::fuel()) } else { Ok(()) }
}

impl BotSession {
    pub fn new(api: Rc<Api>) -> BotSession {
        let (arguments, moves, facts) = Default::default();
        let widest = api.signatures.iter().map(|signature| signature.result.width).max();
        let result = vec![0; widest.unwrap_or(0).max(4)];
        BotSession {
            forward: ForwardModel::new(api.clone()),
            api,
            fuel: 0,
            arguments,
            result,
            moves,
            facts,
        }
    }

    /// Takes the price of a language's own work from [`BotSession::fuel`].
    #[inline]
    pub fn pay(&mut self, price: u64) -> Result<(), Refusal> {
        pay(&mut self.fuel, price)
    }

    /// Reads a field, or calls a function, of `game` or of a `state` that it gave.
    #[inline(always)]
    pub fn call<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        member: Member,
        inputs: &[G],
    ) -> Result<Answer<'_>, Refusal> {
        match member {
            Member::Function(function) => {
                self.read_arguments(function, inputs)?;
                self.evaluate(turn, state, function)
            }
            Member::Builtin(builtin) => self.builtin(turn, state, builtin, inputs),
        }
    }

    /// Handles `game.name = value`. Only the bot's own move, on `game` itself, can be set.
    pub fn assign<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        name: &str,
        value: &G,
    ) -> Result<(), Refusal> {
        let api = &*self.api;
        let sets_move = |name: &str| {
            name == api.info().controlled
                || api.by_name.get(name) == Some(&Member::Builtin(Builtin::Move))
        };
        let shown = || bot_value::short(name);
        match (state, sets_move(name)) {
            (None, true) => self.propose(turn, value),
            (Some(_), _) => Err(Refusal::forbidden(format!(
                "`{}` cannot be set: a forked state never changes; `after(move)` gives the next",
                shown()
            ))),
            (None, false) => {
                let own = Some(&*api.info().controlled).filter(|own| !own.is_empty());
                let advice = match members::meant(api, name) {
                    Some(meant) if sets_move(meant) => format!("did you mean `{meant}`?"),
                    _ => format!("a bot sets only `game.{}`", own.unwrap_or("move")),
                };
                Err(Refusal::forbidden(format!("`game.{}` cannot be set; {advice}", shown())))
            }
        }
    }

    /// Makes `value` the bot's move, if it is a legal one.
    #[inline]
    pub fn propose<G: BotValue>(&mut self, turn: &mut Turn<'_>, value: &G) -> Result<(), Refusal> {
        pay(&mut self.fuel, tariff::CALL)?;
        match self.read_move(value)? {
            Some(mv) if turn.propose(mv) => Ok(()),
            _ => Err(Refusal::illegal(show(value))),
        }
    }

    /// Handles what `decide` returned: its move, unless it assigned one. This costs nothing.
    pub fn conclude<G: BotValue>(&mut self, turn: &mut Turn<'_>, value: &G) -> Result<(), Refusal> {
        if turn.has_assigned() || value.view() == ValueView::Nothing {
            return Ok(());
        }
        let left = std::mem::replace(&mut self.fuel, i64::MAX);
        let proposed = self.propose(turn, value);
        self.fuel = left;
        proposed
    }

    /// Writes a line to the bot's log.
    pub fn print(&mut self, turn: &mut Turn<'_>, text: &[u8]) -> Result<(), Refusal> {
        pay(&mut self.fuel, tariff::PRINT + text.len() as u64)?;
        turn.log(&bot_value::text_of(text, Limits::LINE_BYTES + 4));
        Ok(())
    }

    /// The move that `value` stands for, legal or not.
    #[inline]
    pub(super) fn read_move<G: BotValue>(&mut self, value: &G) -> Result<Option<Move>, Refusal> {
        let Some(encoding) = &self.api.move_encoding else {
            return facts::read_move(&self.api, value, &mut self.fuel);
        };
        if let EncodingKind::Enum(_) = encoding.kind {
            return Ok(bot_value::read_word(encoding, value).map(|word| Move(word as u64)));
        }
        self.arguments.clear();
        let read = bot_value::read(encoding, value, &mut self.arguments);
        Ok(read.and_then(|()| encoding.ty.ordinal(&self.arguments)).map(Move))
    }

    #[inline(always)]
    fn read_arguments<G: BotValue>(
        &mut self,
        function: usize,
        inputs: &[G],
    ) -> Result<(), Refusal> {
        let signature = &self.api.signatures[function];
        pay(&mut self.fuel, tariff::CALL + signature.fuel)?;
        self.arguments.clear();
        if inputs.len() != signature.parameters.len() {
            return Err(self.bad_call(function, inputs, None));
        }
        for (index, (encoding, value)) in signature.parameters.iter().zip(inputs).enumerate() {
            if bot_value::read(encoding, value, &mut self.arguments).is_none() {
                return Err(self.bad_call(function, inputs, Some(index)));
            }
        }
        Ok(())
    }

    #[cold]
    fn bad_call<G: BotValue>(
        &self,
        function: usize,
        inputs: &[G],
        bad_index: Option<usize>,
    ) -> Refusal {
        let agon_core::Function { name, parameters, .. } = &self.api.info().functions[function];
        let call = format!("`{name}({})`", listed(parameters.iter().map(|one| &one.name), 20));
        Refusal::error(match bad_index {
            None => wrong_count(&call, parameters.len(), inputs.len()),
            Some(index) => {
                let encoding = &self.api.signatures[function].parameters[index];
                let mismatch = bot_value::mismatch(encoding, &inputs[index]);
                format!("in {call}, `{}` {mismatch}", parameters[index].name)
            }
        })
    }

    /// Evaluates a function on the arguments that were read.
    #[inline(always)]
    fn evaluate(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        function: usize,
    ) -> Result<Answer<'_>, Refusal> {
        let BotSession { api, arguments, result, .. } = self;
        let signature = &api.signatures[function];
        let encoding = &signature.result;
        let key = if signature.is_static {
            CallKey::new(function, arguments, encoding.width)
        } else {
            None
        };
        // The price must not depend on what is remembered.
        let fork = state.map(|state| self.forward.enter(state, &mut self.fuel)).transpose()?;
        if let Some(known) = key.as_ref().and_then(|key| api.call_cache.borrow().get(key).copied())
        {
            result[..known.len()].copy_from_slice(&known);
        } else {
            let result = &mut result[..encoding.width];
            let (called, loops) = match fork {
                None if signature.is_metered => turn.metered_call(function, arguments, result),
                None => (turn.call(function, arguments, result), 0),
                Some(fork) => {
                    // What is hidden in a fork is the bot's own guess.
                    let called = fork.call(function, None, arguments, result);
                    (called, if signature.is_metered { fork.take_loop_fuel() } else { 0 })
                }
            };
            pay(&mut self.fuel, loops)?;
            called.map_err(|error| failed_call(api, function, arguments, error))?;
            if let Some(key) = key.filter(|_| loops == 0) {
                api.call_cache.borrow_mut().insert(key, result);
            }
        }
        let result = &result[..encoding.width];
        if let EncodingKind::Set(element) = &encoding.kind {
            let count: u64 = result.iter().map(|word| u64::from(word.count_ones())).sum();
            pay(&mut self.fuel, count * element.width as u64 * tariff::ITEM)?;
        }
        Ok(Answer::Words(encoding, result))
    }

    #[inline(never)]
    fn builtin<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        builtin: Builtin,
        inputs: &[G],
    ) -> Result<Answer<'_>, Refusal> {
        pay(&mut self.fuel, tariff::CALL)?;
        if !inputs.is_empty() || matches!(builtin, Builtin::IsLegal | Builtin::CanSee) {
            check_count(builtin, inputs.len())?;
        }
        Ok(match builtin {
            Builtin::Me => self.seat_answer(Some(turn.seat())),
            Builtin::Seats => self.seats_answer(Seats::first(self.api.info().seats.len()))?,
            Builtin::Move => turn.standing_move().map_or(Answer::Nothing, Answer::Move),
            Builtin::Fuel => Answer::Int(self.fuel),
            Builtin::MatchFuel => turn.match_fuel_left().map_or(Answer::Nothing, |left| {
                let later = i64::try_from(left - turn.budget()).unwrap_or(i64::MAX);
                Answer::Int(later.saturating_add(self.fuel))
            }),
            Builtin::Step => Answer::Int(turn.step().into()),
            Builtin::Turn => self.seat_answer(ForwardModel::turn(turn, state)),
            Builtin::Terminal => Answer::Bool(ForwardModel::turn(turn, state).is_none()),
            Builtin::Acting => {
                let acting = match state {
                    None => turn.acting(),
                    Some(state) => self.forward.enter(state, &mut self.fuel)?.acting(),
                };
                self.seats_answer(acting)?
            }
            Builtin::Legal => self.legal(turn, state, inputs.first())?,
            Builtin::RandomMove => self.random_move(turn, state, inputs.first())?,
            Builtin::IsLegal => Answer::Bool(self.is_legal(turn, state, &inputs[0])?),
            Builtin::Score => self.score(turn, state, inputs.first())?,
            Builtin::Fork => self.fork(turn, state)?,
            Builtin::After => self.after(turn, state, inputs)?,
            Builtin::Hash => self.hash(turn, state)?,
            Builtin::Playouts => self.playouts(turn, state, inputs)?,
            Builtin::Facts => Answer::Facts(self.matching(turn, state, inputs, usize::MAX)?),
            Builtin::Holds => Answer::Bool(!self.matching(turn, state, inputs, 1)?.is_empty()),
            Builtin::CanSee => Answer::Bool(self.can_see(turn, state, &inputs[0], &inputs[1..])?),
            Builtin::Draw => {
                self.draw(turn, inputs)?;
                Answer::Nothing
            }
        })
    }

    fn can_see<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        name: &G,
        inputs: &[G],
    ) -> Result<bool, Refusal> {
        let ValueView::Text(name) = name.view() else {
            let shown = show(name);
            return Err(Refusal::error(format!("`canSee` takes a function's name, not {shown}")));
        };
        let Member::Function(function) = self.api.member(&bot_value::text_of(name, 200))? else {
            return Ok(true);
        };
        self.read_arguments(function, inputs)?;
        let result = &mut self.result[..self.api.signatures[function].result.width];
        Ok(state.is_some()
            || !self.api.info().functions[function].is_hidden
            || turn.call(function, &self.arguments, result) != Err(CallError::Hidden))
    }

    /// The seat that an optional argument names.
    #[inline]
    pub(super) fn read_seat<G: BotValue>(
        &self,
        input: Option<&G>,
    ) -> Result<Option<Seat>, Refusal> {
        let Some(input) = input else { return Ok(None) };
        match bot_value::read_word(&self.api.seat, input) {
            Some(seat) => Ok(Some(seat as Seat)),
            None => Err(Refusal::error(format!(
                "the seat {}",
                bot_value::mismatch(&self.api.seat, input)
            ))),
        }
    }

    fn seat_answer(&mut self, seat: Option<Seat>) -> Answer<'_> {
        self.result[0] = seat.map_or(UNDEF, |seat| seat as Word);
        Answer::Words(&self.api.seat, &self.result[..1])
    }

    fn seats_answer(&mut self, seats: Seats) -> Result<Answer<'_>, Refusal> {
        pay(&mut self.fuel, seats.len() as u64 * tariff::ITEM)?;
        Ok(Answer::Seats(seats))
    }
}

fn check_count(builtin: Builtin, count: usize) -> Result<(), Refusal> {
    let parameters = builtin.info().parameters.unwrap_or_default();
    let least = parameters.iter().filter(|name| !name.ends_with(['?', '.'])).count();
    let is_open = parameters.last().is_some_and(|name| name.ends_with('.'));
    if count >= least && (is_open || count <= parameters.len()) {
        return Ok(());
    }
    let call = format!("`{}({})`", builtin.info().name, parameters.join(", "));
    Err(Refusal::error(wrong_count(&call, count.clamp(least, parameters.len()), count)))
}

fn wrong_count(call: &str, wanted: usize, input: usize) -> String {
    format!("{call} takes {wanted} argument{}, not {input}", if wanted == 1 { "" } else { "s" })
}

#[cold]
fn failed_call(api: &Api, function: usize, arguments: &[Word], error: CallError) -> Refusal {
    let function = &api.info().functions[function];
    let values = Type::decode_all(function.parameters.iter().map(|one| &one.ty), arguments);
    let call = match values.len() {
        0 => format!("`{}`", function.name),
        _ => format!("`{}({})`", function.name, listed(values, 20)),
    };
    match error {
        CallError::Hidden => Refusal::forbidden(format!(
            "{call} is hidden from your seat; ask `canSee` first, or read a guess in a `fork()`"
        )),
        // The rules' own message could quote a hidden value.
        CallError::Failed(_) if api.info().has_secrets => {
            Refusal::error(format!("{call} has no value"))
        }
        CallError::Failed(error) => {
            Refusal::error(format!("{call} has no value: {}", error.message))
        }
    }
}
