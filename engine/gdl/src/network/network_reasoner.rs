//! Plays one state at a time on the network.

use std::sync::Arc;

use agon_core::{Move, Playouts, RuleError, Seat, Value};

use super::phase::SeatMoves;
use super::wiring::{WiringState, copy, ones};
use super::{Network, vectors};
use crate::reasoner::{FastRng, Reasoner};
use crate::sheet::{Sheet, points};

/// A state, and each phase's network as it was when the game was last in that phase.
#[derive(Clone)]
struct NetworkState {
    facts: Vec<u64>,
    phase: usize,
    levels: Vec<WiringState>,
}

impl NetworkState {
    #[inline(always)]
    fn copy_from(&mut self, other: &NetworkState) {
        copy(&mut self.facts, &other.facts);
        self.phase = other.phase;
        for (to, from) in self.levels.iter_mut().zip(&other.levels) {
            to.copy_from(from);
        }
    }

    #[inline(always)]
    fn enter(&mut self, phase: usize, network: &Network) {
        self.phase = phase;
        network.phases[phase].wiring.set(&self.facts, &mut self.levels[phase]);
    }

    /// Makes a step with these inputs of moves.
    #[inline(always)]
    fn advance(&mut self, moves: &[usize], network: &Network, trial: &mut WiringState) {
        let (wiring, mut levels) =
            (&network.phases[self.phase].wiring, &mut self.levels[self.phase]);
        if levels.is_worth_copying() {
            trial.copy_from(levels);
            levels = trial;
        }
        let mut changes = 0;
        for input in moves {
            changes |= wiring.flip(*input, levels);
        }
        wiring.settle(changes, levels);
        levels.outputs(0, &mut self.facts);
        self.enter(network.after(self.phase), network);
    }

    #[inline(always)]
    fn is_terminal(&self, network: &Network) -> bool {
        self.levels[self.phase].output(network.phases[self.phase].terminal)
    }
}

pub struct NetworkReasoner {
    pub network: Arc<Network>,
    now: NetworkState,
    /// Where playouts start.
    root: NetworkState,
    trial: WiringState,
    moves: Vec<usize>,
    goals: WiringState,
    /// The snapshot that was loaded last, with its facts and phase. Searches come back to it.
    loaded: Option<(Vec<u8>, Vec<u64>, usize)>,
    legal: Vec<u64>,
}

impl NetworkReasoner {
    pub fn new(network: Arc<Network>) -> NetworkReasoner {
        let levels = network.phases.iter().map(|phase| phase.wiring.resting.clone()).collect();
        let now = NetworkState { facts: network.initial.clone(), phase: 0, levels };
        NetworkReasoner {
            root: now.clone(),
            now,
            goals: network.goal_wiring.resting.clone(),
            trial: WiringState::default(),
            moves: Vec::new(),
            loaded: None,
            legal: vec![0; network.moves.len().div_ceil(64)],
            network,
        }
    }

    pub fn state(&self) -> (&[u64], usize) {
        (&self.now.facts, self.now.phase)
    }

    /// Adds `count` playouts from the current state, which it keeps, to `totals`.
    pub fn playouts(
        &mut self,
        sheet: &Sheet,
        count: u64,
        max_steps: u32,
        rng: &mut FastRng,
        totals: &mut Playouts,
    ) -> Result<(), RuleError> {
        self.root.copy_from(&self.now);
        vectors::widest(
            #[inline(always)]
            || {
                for _ in 0..count {
                    let played = self.playout(sheet, max_steps, rng, totals);
                    self.now.copy_from(&self.root);
                    played?;
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn playout(
        &mut self,
        sheet: &Sheet,
        max_steps: u32,
        rng: &mut FastRng,
        totals: &mut Playouts,
    ) -> Result<(), RuleError> {
        let NetworkReasoner { network, now, legal, goals, moves, trial, .. } = self;
        let network = &**network;
        let mut steps = 0;
        while steps < max_steps && !now.is_terminal(network) {
            moves.clear();
            for (seat, choice) in network.phases[now.phase].choices.iter().enumerate() {
                match pick(choice, &now.levels[now.phase], legal, rng) {
                    Some(_) if choice.moves.len() == 1 => {}
                    Some(place) => moves.push(network.input(choice.moves[place])),
                    None => return Err(sheet.no_legal_move(seat)),
                }
            }
            now.advance(moves, network, trial);
            steps += 1;
        }
        totals.steps += u64::from(steps);
        network.goal_wiring.set(&now.facts, goals);
        for (seat, total) in totals.points.iter_mut().enumerate() {
            let held = network.goals[seat].iter().filter(|(output, _)| goals.output(*output));
            *total = total.saturating_add(points(held.map(|(_, goal)| goal)));
        }
        Ok(())
    }
}

/// The place of a random legal move in `choice`.
#[inline(always)]
fn pick(
    choice: &SeatMoves,
    levels: &WiringState,
    legal: &mut [u64],
    rng: &mut FastRng,
) -> Option<usize> {
    if choice.moves.len() == 1 {
        return levels.output(choice.first_output).then_some(0);
    }
    let legal = choice.legal(levels, legal);
    if let [few] = legal
        && choice.moves.len() <= 16
    {
        let count = few.count_ones() as usize;
        return (count > 0).then(|| nth_one(*few, rng.pick(count) as u32, 4));
    }
    let count = legal.iter().map(|word| word.count_ones() as usize).sum();
    if count == 0 {
        return None;
    }
    let rank = rng.pick(count) as u32;
    let (mut index, mut before, mut so_far) = (0, 0, 0);
    for word in legal {
        so_far += word.count_ones();
        index += usize::from(so_far <= rank);
        before = std::hint::select_unpredictable(so_far <= rank, so_far, before);
    }
    Some(64 * index + nth_one(legal[index], rank - before, 6))
}

/// The position of the one that has `rank` ones below it, among the first `2.pow(bits)` places.
#[inline(always)]
fn nth_one(word: u64, rank: u32, bits: u32) -> usize {
    let mut position = 0;
    for width in (0..bits).rev().map(|bit| 1 << bit) {
        let below = (word & ((1 << (position + width)) - 1)).count_ones();
        position += std::hint::select_unpredictable(below <= rank, width, 0);
    }
    position
}

impl Reasoner for NetworkReasoner {
    fn start(&mut self) -> Result<(), RuleError> {
        self.now.facts.copy_from_slice(&self.network.initial);
        self.now.enter(0, &self.network);
        Ok(())
    }

    fn is_terminal(&self) -> bool {
        self.now.is_terminal(&self.network)
    }

    fn legal(&mut self, seat: Seat, moves: &mut Vec<Move>) -> Result<(), RuleError> {
        let choice = &self.network.phases[self.now.phase].choices[seat];
        let legal = choice.legal(&self.now.levels[self.now.phase], &mut self.legal);
        moves.extend(ones(legal).map(|place| self.network.moves[choice.moves[place] as usize]));
        Ok(())
    }

    fn step(&mut self, moves: &[Move]) -> Result<(), RuleError> {
        let network = &*self.network;
        let known =
            moves.iter().copied().enumerate().filter_map(|mv| network.move_indices.get(&mv));
        self.moves.clear();
        self.moves.extend(known.map(|mv| network.input(*mv)));
        self.now.advance(&self.moves, network, &mut self.trial);
        Ok(())
    }

    fn goals(&mut self) -> Result<Vec<Vec<Value>>, RuleError> {
        self.network.goal_wiring.set(&self.now.facts, &mut self.goals);
        let of_seat = |seat: Seat| {
            let held =
                self.network.goals[seat].iter().filter(|(output, _)| self.goals.output(*output));
            held.map(|(_, goal)| goal.clone()).collect()
        };
        Ok((0..self.network.goals.len()).map(of_seat).collect())
    }

    fn save(&mut self, code: &mut Vec<u8>) {
        ones(&self.now.facts).for_each(|fact| code.extend_from_slice(&self.network.facts[fact]));
    }

    fn load(&mut self, code: &[u8], _: bool) {
        let (_, facts, phase) = match &mut self.loaded {
            Some(loaded) if loaded.0 == code => loaded,
            other => {
                let (facts, phase) = self.network.read(code);
                other.insert((code.to_vec(), facts, phase))
            }
        };
        self.now.facts.copy_from_slice(facts);
        self.now.enter(*phase, &self.network);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_one_is_found_by_its_rank() {
        for word in [1, 1 << 63, u64::MAX, 0x8000_f00d_0000_0c01] {
            for (rank, position) in super::ones(&[word]).enumerate() {
                assert_eq!(super::nth_one(word, rank as u32, 6), position);
            }
        }
    }
}
