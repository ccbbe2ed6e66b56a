//! Plays a batch of random games at once, choosing their moves by arithmetic on bit planes.

use agon_core::{Playouts, RuleError};

use super::Network;
use super::phase::Choice;
use super::program::Program;
use super::vectors::{Lanes, widest};
use super::wiring::ones;
use crate::game::{Sheet, points_of};
use crate::reasoner::Dice;

pub struct Batch {
    /// Each node of the program that is running. Facts and moves have the same nodes in all.
    values: Vec<Lanes>,
    next: Vec<Lanes>,
    /// Two numbers in each lane, lowest bit first: how many moves are legal, and which is picked.
    count: Vec<Lanes>,
    rank: Vec<Lanes>,
}

impl Batch {
    pub fn new(network: &Network) -> Batch {
        let nodes = network.phases.iter().map(|phase| phase.program.nodes);
        let nodes = nodes.fold(network.goal_program.nodes, usize::max);
        let lanes = |count| vec![Lanes::NONE; count];
        Batch {
            values: lanes(nodes),
            next: lanes(network.facts.len()),
            count: lanes(32),
            rank: lanes(32),
        }
    }

    /// Adds a playout from `state` in each of the `lanes` to `totals`.
    #[allow(clippy::too_many_arguments)]
    pub fn play(
        &mut self,
        sheet: &Sheet,
        network: &Network,
        (facts, phase): (&[u64], usize),
        lanes: Lanes,
        max_steps: u32,
        dice: &mut Dice,
        totals: &mut Playouts,
    ) -> Result<(), RuleError> {
        self.values[1..=network.facts.len()].fill(Lanes::NONE);
        ones(facts).for_each(|fact| self.values[1 + fact] = Lanes::ALL);
        widest(
            #[inline(always)]
            || {
                let (mut running, mut phase) = (lanes, phase);
                for step in 0.. {
                    let now = &network.phases[phase];
                    now.program.stages[0].run(&mut self.values);
                    running = running & !now.program.output(now.terminal, &self.values);
                    if step == max_steps || !running.any() {
                        break;
                    }
                    for (seat, choice) in now.choices.iter().enumerate() {
                        if (running & !self.choose(choice, &now.program, network, dice)).any() {
                            return Err(sheet.no_legal_move(seat));
                        }
                    }
                    now.program.stages[1].run(&mut self.values);
                    self.advance(&now.changing, &now.program, running);
                    totals.steps += u64::from(running.count());
                    phase = network.after(phase);
                }
                network.goal_program.stages[0].run(&mut self.values);
                self.score(network, lanes, totals);
                Ok(())
            },
        )
    }

    /// Sets the inputs of one legal move in each lane. Returns the lanes that have one.
    #[inline(always)]
    fn choose(
        &mut self,
        choice: &Choice,
        program: &Program,
        network: &Network,
        dice: &mut Dice,
    ) -> Lanes {
        if choice.moves.len() == 1 {
            return program.output(choice.first_output, &self.values);
        }
        let bits = |number: usize| (usize::BITS - number.leading_zeros()) as usize;
        let mut count = &mut self.count[..bits(choice.moves.len())];
        count.fill(Lanes::NONE);
        for place in 0..choice.moves.len() {
            let mut carry = program.output(choice.first_output + place, &self.values);
            for plane in &mut count[..bits(place + 1)] {
                (*plane, carry) = (*plane ^ carry, *plane & carry);
            }
        }
        while count.last().is_some_and(|plane| !plane.any()) {
            count.split_off_last_mut();
        }
        let rank = &mut self.rank[..count.len()];
        let has_move = draw_below(count, rank, dice);
        // Counting the rank down borrows at the move picked. It then has all bits set, which is
        // more than the moves that are left.
        for (place, mv) in choice.moves.iter().enumerate() {
            let mut borrow = program.output(choice.first_output + place, &self.values);
            for plane in rank.iter_mut() {
                (*plane, borrow) = (*plane ^ borrow, !*plane & borrow);
            }
            self.values[1 + network.input(*mv)] = borrow;
        }
        has_move
    }

    /// Moves the `running` lanes on. The others keep their final state.
    #[inline(always)]
    fn advance(&mut self, changing: &[u32], program: &Program, running: Lanes) {
        for (next, fact) in self.next.iter_mut().zip(changing) {
            let fact = *fact as usize;
            *next = running.select(program.output(fact, &self.values), self.values[1 + fact]);
        }
        for (next, fact) in self.next.iter().zip(changing) {
            self.values[1 + *fact as usize] = *next;
        }
    }

    /// Adds each lane's [`points`](crate::game::points).
    #[inline(always)]
    fn score(&self, network: &Network, lanes: Lanes, totals: &mut Playouts) {
        for (total, goals) in totals.points.iter_mut().zip(&network.goals) {
            let mut unscored = lanes;
            for (output, goal) in goals {
                let Some(points) = points_of(goal) else { continue };
                let held = unscored & network.goal_program.output(*output, &self.values);
                *total = total.saturating_add(points.saturating_mul(held.count().into()));
                unscored = unscored & !held;
            }
        }
    }
}

/// Draws a uniform number below `count` in each lane where that is not zero, and returns those.
///
/// A lane draws as many bits as its count has, until they are below it: twice on average at most.
#[inline(always)]
fn draw_below(count: &[Lanes], drawn: &mut [Lanes], dice: &mut Dice) -> Lanes {
    let mut positive = Lanes::NONE;
    for plane in count {
        positive = positive | *plane;
    }
    let mut undecided = positive;
    while undecided.any() {
        let (mut has_bit, mut equal, mut less) = (Lanes::NONE, Lanes::ALL, Lanes::NONE);
        for (limit, plane) in count.iter().zip(drawn.iter_mut()).rev() {
            has_bit = has_bit | *limit;
            let bit = Lanes::random(dice) & has_bit;
            less = less | equal & *limit & !bit;
            equal = equal & !(*limit ^ bit);
            *plane = undecided.select(bit, *plane);
        }
        undecided = undecided & !less;
    }
    positive
}
