//! Plays a batch of random games at once.

use agon_core::{Playouts, RuleError};

use super::Network;
use super::move_picker::MovePicker;
use super::phase::SeatMoves;
use super::program::GateProgram;
use super::vectors::{Lanes, widest};
use super::wiring::ones;
use crate::reasoner::FastRng;
use crate::sheet::{Sheet, points_of};

pub struct Batch {
    /// Each node of the program that is running. Facts and moves have the same nodes in all.
    values: Vec<Lanes>,
    move_picker: MovePicker,
}

impl Batch {
    pub fn new(network: &Network) -> Batch {
        let nodes = network.phases.iter().map(|phase| phase.program.nodes);
        let nodes = nodes.fold(network.goal_program.nodes, usize::max);
        let choices = network.phases.iter().flat_map(|phase| &phase.choices);
        let most_moves = choices.map(|choice| choice.moves.len()).max().unwrap_or(0);
        Batch { values: vec![Lanes::NONE; nodes], move_picker: MovePicker::new(most_moves) }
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
        rng: &mut FastRng,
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
                        if (running & !self.choose(choice, &now.program, network, rng)).any() {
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
        choice: &SeatMoves,
        program: &GateProgram,
        network: &Network,
        rng: &mut FastRng,
    ) -> Lanes {
        if choice.moves.len() == 1 {
            return program.output(choice.first_output, &self.values);
        }
        let (has_move, picked) = self.move_picker.draw(
            choice.moves.len(),
            #[inline(always)]
            |place| program.output(choice.first_output + place, &self.values),
            rng,
        );
        for (mv, lanes) in choice.moves.iter().zip(picked) {
            self.values[1 + network.input(*mv)] = *lanes;
        }
        has_move
    }

    /// Moves the `running` lanes on. The others keep their final state.
    #[inline(always)]
    fn advance(&mut self, changing: &[u32], program: &GateProgram, running: Lanes) {
        for fact in changing.iter().map(|fact| *fact as usize) {
            let next = program.output(fact, &self.values);
            self.values[1 + fact] = running.select(next, self.values[1 + fact]);
        }
    }

    /// Adds each lane's [`points`](crate::sheet::points).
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
