//! The forward model: states that a bot looks ahead in.
//!
//! A state is a block of bytes that never changes, so a language stores it like a string and it
//! counts against the bot's memory. One scratch machine runs whichever state is being used.

use std::hash::Hasher;
use std::rc::Rc;

use agon_core::{Chance, Machine, Move, RuleError, Seat, Seats, Turn, listed};

use super::bot_value::{BotValue, ValueView, show};
use super::session::pay;
use super::{Answer, Api, BotSession, Refusal, tariff};

/// A state starts with its number in this session, then the seat whose turn it is.
const HEADER: usize = 9;
const NOBODY: u8 = u8::MAX;

pub(super) struct ForwardModel {
    api: Rc<Api>,
    machine: Option<Box<dyn Machine>>,
    /// The number of the state that the machine is in, if it is in one.
    current: Option<u64>,
    states_made: u64,
    /// The chance of simulated steps, which comes from the bot's stream and not the match's.
    chance: Option<Chance>,
    snapshot: Vec<u8>,
    /// The state that was made last.
    made: Vec<u8>,
    joint_move: Vec<Move>,
    means: Vec<f64>,
}

impl Drop for ForwardModel {
    fn drop(&mut self) {
        // A prover remembers what it has worked out, which would save the next bot fuel.
        if let Some(mut machine) = self.machine.take().filter(|machine| machine.proof_work() == 0) {
            // What a failed call left unpaid is not the next bot's to pay.
            machine.take_loop_fuel();
            self.api.spare_machines.borrow_mut().push(machine);
        }
    }
}

/// A state's number in its session.
pub(super) fn number(state: &[u8]) -> u64 {
    u64::from_le_bytes(*state.first_chunk().expect("a state has a header"))
}

/// The rules failed in a state that the bot made up, which ends no match.
#[expect(clippy::boxed_local, reason = "it is handed to `map_err`")]
pub(super) fn failed(error: RuleError) -> Refusal {
    Refusal::error(format!("the rules failed while you looked ahead: {}", error.message))
}

/// Runs `job`, and pays for the long loops that the rules went through in it.
fn metered<T>(
    machine: &mut dyn Machine,
    fuel: &mut i64,
    job: impl FnOnce(&mut dyn Machine) -> Result<T, RuleError>,
) -> Result<T, Refusal> {
    machine.allow_loop_fuel(u64::try_from(*fuel).unwrap_or(0));
    let outcome = job(machine);
    pay(fuel, machine.take_loop_fuel())?;
    outcome.map_err(failed)
}

impl ForwardModel {
    pub fn new(api: Rc<Api>) -> ForwardModel {
        let (machine, current, chance, snapshot, made, joint_move, means) = Default::default();
        ForwardModel {
            api,
            machine,
            current,
            states_made: 0,
            chance,
            snapshot,
            made,
            joint_move,
            means,
        }
    }

    /// The seat to choose a move. Only a terminal state has none.
    #[inline]
    pub fn turn(turn: &Turn<'_>, state: Option<&[u8]>) -> Option<Seat> {
        state.map_or(Some(turn.seat()), |state| {
            Some(state[HEADER - 1]).filter(|seat| *seat != NOBODY).map(Seat::from)
        })
    }

    /// The scratch machine, in `state`.
    pub fn enter(&mut self, state: &[u8], fuel: &mut i64) -> Result<&mut dyn Machine, Refusal> {
        let machine = scratch(&self.api, &mut self.machine);
        if self.current != Some(number(state)) {
            pay(fuel, tariff::state_switch(self.api.info(), state))?;
            self.current = Some(number(state));
            metered(machine, fuel, |machine| {
                machine.load(&state[HEADER..]);
                Ok(())
            })?;
        }
        Ok(machine)
    }

    /// The scratch machine in `state`, or in a new fork of the real state.
    fn reach(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        fuel: &mut i64,
    ) -> Result<&mut dyn Machine, Refusal> {
        if let Some(state) = state {
            return self.enter(state, fuel);
        }
        pay(fuel, tariff::new_state(self.api.info()))?;
        self.current = None;
        let machine = scratch(&self.api, &mut self.machine);
        let is_forked = turn.fork(machine, &mut self.snapshot);
        pay(fuel, machine.take_loop_fuel())?;
        if !is_forked {
            return Err(Refusal::error(
                "this game hides facts and its rules do not say how to guess them, \
                 so a bot cannot look ahead in it",
            ));
        }
        pay(fuel, 2 * tariff::state_copy(&self.snapshot))?;
        machine.load(&self.snapshot);
        Ok(machine)
    }

    /// Makes a state of the one that the machine is in.
    fn keep(&mut self, turn: Option<Seat>) -> &[u8] {
        scratch(&self.api, &mut self.machine).save(&mut self.snapshot);
        self.states_made += 1;
        self.current = Some(self.states_made);
        self.made.clear();
        self.made.extend(self.states_made.to_le_bytes());
        self.made.push(turn.map_or(NOBODY, |seat| seat as u8));
        self.made.extend_from_slice(&self.snapshot);
        &self.made
    }

    /// Makes the joint move, then the steps in which no seat acts.
    fn advance(&mut self, turn: &mut Turn<'_>, fuel: &mut i64) -> Result<(), Refusal> {
        let chance = self.chance.get_or_insert_with(|| Chance::of_match(turn.stream().seed()));
        let machine = scratch(&self.api, &mut self.machine);
        self.current = None;
        loop {
            pay(fuel, tariff::playout_step(self.api.info()))?;
            metered(machine, fuel, |machine| machine.step(&self.joint_move, Seats::NONE, chance))?;
            if machine.is_terminal() || !machine.acting().is_empty() {
                return Ok(());
            }
        }
    }

    /// Of the acting seats, the first that has a choice, with the bot's own before the others.
    fn next_turn(
        &mut self,
        me: Seat,
        moves: &mut Vec<Move>,
        fuel: &mut i64,
    ) -> Result<Option<Seat>, Refusal> {
        let machine = scratch(&self.api, &mut self.machine);
        let acting = machine.acting();
        let own = acting.contains(me).then_some(me);
        let order = || own.into_iter().chain(acting.iter().filter(|seat| *seat != me));
        if acting.len() > 1 {
            for seat in order() {
                metered(machine, fuel, |machine| machine.legal(seat, moves))?;
                if moves.len() > 1 {
                    return Ok(Some(seat));
                }
            }
        }
        Ok(order().next())
    }
}

fn scratch<'a>(api: &Api, machine: &'a mut Option<Box<dyn Machine>>) -> &'a mut dyn Machine {
    let spare = || api.spare_machines.borrow_mut().pop().unwrap_or_else(|| api.game.machine());
    &mut **machine.get_or_insert_with(spare)
}

impl BotSession {
    pub(super) fn legal<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        seat: Option<&G>,
    ) -> Result<Answer<'_>, Refusal> {
        match self.read_seat(seat)?.or(ForwardModel::turn(turn, state)) {
            Some(seat) if state.is_none() && seat == turn.seat() => turn.legal(&mut self.moves),
            // Another seat's moves could give its secrets away, so they come from a fork.
            Some(seat) => {
                let machine = self.forward.reach(turn, state, &mut self.fuel)?;
                metered(machine, &mut self.fuel, |machine| machine.legal(seat, &mut self.moves))?;
            }
            None => self.moves.clear(),
        }
        pay(&mut self.fuel, tariff::move_list(self.api.info(), self.moves.len()))?;
        Ok(Answer::Moves(&self.moves))
    }

    pub(super) fn random_move<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        seat: Option<&G>,
    ) -> Result<Answer<'_>, Refusal> {
        pay(&mut self.fuel, tariff::move_list(self.api.info(), 1))?;
        let mv = match self.read_seat(seat)?.or(ForwardModel::turn(turn, state)) {
            Some(seat) if state.is_none() && seat == turn.seat() => turn.random_move(),
            Some(seat) => {
                let machine = self.forward.reach(turn, state, &mut self.fuel)?;
                metered(machine, &mut self.fuel, |machine| {
                    machine.random_move(seat, turn.stream())
                })?
            }
            None => None,
        };
        Ok(mv.map_or(Answer::Nothing, Answer::Move))
    }

    pub(super) fn is_legal<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        value: &G,
    ) -> Result<bool, Refusal> {
        let (Some(mv), Some(seat)) = (self.read_move(value)?, ForwardModel::turn(turn, state))
        else {
            return Ok(false);
        };
        match state {
            None => Ok(turn.is_legal(mv)),
            Some(state) => {
                let machine = self.forward.enter(state, &mut self.fuel)?;
                pay(&mut self.fuel, tariff::move_list(self.api.info(), 0))?;
                metered(machine, &mut self.fuel, |machine| machine.is_legal(seat, mv))
            }
        }
    }

    pub(super) fn score<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        seat: Option<&G>,
    ) -> Result<Answer<'_>, Refusal> {
        let seat = self.read_seat(seat)?.unwrap_or(turn.seat());
        pay(&mut self.fuel, tariff::playout_step(self.api.info()))?;
        let machine = self.forward.reach(turn, state, &mut self.fuel)?;
        let scores = metered(machine, &mut self.fuel, |machine| machine.scores())?;
        Ok(Answer::Int(scores[seat].points))
    }

    pub(super) fn fork(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
    ) -> Result<Answer<'_>, Refusal> {
        self.forward.reach(turn, state, &mut self.fuel)?;
        pay(&mut self.fuel, tariff::new_state(self.api.info()))?;
        Ok(Answer::State(self.forward.keep(ForwardModel::turn(turn, state))))
    }

    pub(super) fn hash(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
    ) -> Result<Answer<'_>, Refusal> {
        pay(&mut self.fuel, tariff::playout_step(self.api.info()))?;
        if state.is_none() {
            self.forward.reach(turn, None, &mut self.fuel)?;
        }
        let bytes = state.map_or(&self.forward.snapshot[..], |state| &state[HEADER..]);
        pay(&mut self.fuel, tariff::state_copy(bytes))?;
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(bytes);
        Ok(Answer::Int(hasher.finish() as i64))
    }

    /// With one move, it is that of the seat whose turn it is; with more, there is one for each
    /// acting seat. A seat that is given none makes a random move.
    pub(super) fn after<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        inputs: &[G],
    ) -> Result<Answer<'_>, Refusal> {
        let Some(chooser) = ForwardModel::turn(turn, state) else {
            return Err(Refusal::error("the match is over in this state; test `terminal` first"));
        };
        pay(&mut self.fuel, tariff::new_state(self.api.info()))?;
        let acting = self.forward.reach(turn, state, &mut self.fuel)?.acting();
        if inputs.len() > 1 && inputs.len() != acting.len() {
            let seats = listed(acting.iter().map(|seat| &self.api.info().seats[seat]), 12);
            let message = format!("`after` takes one move, or one for each acting seat: {seats}");
            return Err(Refusal::error(message));
        }
        self.forward.joint_move.resize(self.api.info().seats.len(), Move::default());
        for (position, seat) in acting.iter().enumerate() {
            let value = match inputs {
                [only] => (seat == chooser).then_some(only),
                _ => inputs.get(position).filter(|value| value.view() != ValueView::Nothing),
            };
            self.forward.joint_move[seat] = self.simulated_move(turn, seat, value)?;
        }
        self.forward.advance(turn, &mut self.fuel)?;
        let next = self.forward.next_turn(turn.seat(), &mut self.moves, &mut self.fuel)?;
        Ok(Answer::State(self.forward.keep(next)))
    }

    /// The move that `value` stands for in the scratch machine's state, or else a random one.
    fn simulated_move<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        seat: Seat,
        value: Option<&G>,
    ) -> Result<Move, Refusal> {
        let mv = value.map(|value| self.read_move(value)).transpose()?.flatten();
        let machine = scratch(&self.api, &mut self.forward.machine);
        let name = &self.api.info().seats[seat];
        let fuel = &mut self.fuel;
        match (value, mv) {
            (None, _) => {
                metered(machine, fuel, |machine| machine.random_move(seat, turn.stream()))?
                    .ok_or_else(|| {
                        Refusal::error(format!(
                            "{name} must move in this state but has no legal move"
                        ))
                    })
            }
            (_, Some(mv)) if metered(machine, fuel, |machine| machine.is_legal(seat, mv))? => {
                Ok(mv)
            }
            (Some(value), _) => {
                metered(machine, fuel, |machine| machine.legal(seat, &mut self.moves))?;
                pay(fuel, tariff::move_list(self.api.info(), self.moves.len()))?;
                let first = self.moves.iter().take(12).map(|mv| self.api.game.move_value(*mv));
                let more = if self.moves.len() > 12 { ", …" } else { "" };
                Err(Refusal::error(format!(
                    "{} is not a legal move for {name} in this state; the legal moves are {}{more}",
                    show(value),
                    listed(first, 12)
                )))
            }
        }
    }

    pub(super) fn playouts<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        state: Option<&[u8]>,
        inputs: &[G],
    ) -> Result<Answer<'_>, Refusal> {
        let count = positive(inputs.first(), "count")?.unwrap_or(1);
        let depth = positive(inputs.get(1), "steps")?.unwrap_or(u64::MAX);
        let depth = depth.min(turn.limits().steps.into());
        let (price, seats) = (tariff::playout_step(self.api.info()), self.api.info().seats.len());
        let mut totals = std::mem::take(&mut self.forward.means);
        totals.clear();
        totals.resize(seats, 0.0);
        self.forward.reach(turn, state, &mut self.fuel)?;
        let start = price + tariff::state_copy(state.unwrap_or(&self.forward.snapshot));
        let machine = scratch(&self.api, &mut self.forward.machine);
        let (mut played, mut spent) = (0, 0);
        while played < count {
            // A playout's length is not known before it is paid for. Batches grow as the estimate
            // improves, and no playout is longer than the fuel allows.
            let fuel = self.fuel as u64;
            let affordable = (fuel / (spent / played.max(1)).max(1)).max(1);
            let batch = (count - played).min(affordable).min((played * 511).clamp(1, 1 << 16));
            let depth = depth.min(fuel / price + 1) as u32;
            machine.allow_loop_fuel(fuel);
            let outcome = machine.playouts(batch, depth, batch >= 64, turn.stream());
            let loops = machine.take_loop_fuel();
            let outcome = match outcome {
                Ok(outcome) => outcome,
                Err(error) => {
                    self.forward.current = None;
                    pay(
                        &mut self.fuel,
                        u64::from(depth).saturating_mul(price).saturating_add(loops),
                    )?;
                    return Err(failed(error));
                }
            };
            let cost = outcome.steps.saturating_mul(price).saturating_add(batch * start);
            let cost = cost.saturating_add(loops);
            pay(&mut self.fuel, cost)?;
            totals.iter_mut().zip(outcome.points).for_each(|(sum, points)| *sum += points as f64);
            (played, spent) = (played + batch, spent + cost);
        }
        totals.iter_mut().for_each(|sum| *sum /= count as f64);
        self.forward.means = totals;
        Ok(Answer::BySeat(&self.forward.means))
    }
}

fn positive<G: BotValue>(input: Option<&G>, name: &str) -> Result<Option<u64>, Refusal> {
    let Some(input) = input.filter(|input| input.view() != ValueView::Nothing) else {
        return Ok(None);
    };
    match input.view().integer() {
        Some(number @ 1..) => Ok(Some(number as u64)),
        _ => Err(Refusal::error(format!(
            "in `playouts(count, steps)`, `{name}` must be an integer from 1 up, not {}",
            show(input)
        ))),
    }
}
