//! The fuel that bots pay for a simulated step.
//!
//! The weight is a quick estimate, made on loading. A very large network adds to it. Without a
//! network a step can take any amount of work, so bots pay for that work as well.

use std::sync::Arc;

use agon_core::{Move, RuleError};

use crate::network::Network;
use crate::prover_reasoner::ProverReasoner;
use crate::reasoner::Reasoner;
use crate::rules::{Clause, Scope};
use crate::sheet::Sheet;

/// The trial ends after this many steps of the game, or of the prover.
const TRIAL_STEPS: u64 = 8;
const TRIAL_WORK: u64 = 1_000_000;
/// The work of the trial that adds one to the weight.
const WORK_PER_WEIGHT: u64 = 20;
/// The work that a unit of fuel buys in a game without a network.
pub const WORK_PER_FUEL: u64 = 3;
/// A step costs at least one unit of fuel for so much of a network's size.
const SIZE_PER_FUEL: u64 = 512;

/// What a step on `network` costs beyond the game's weight.
pub fn surcharge(sheet: &Sheet, network: &Network) -> u64 {
    (network.size as u64 / SIZE_PER_FUEL).saturating_sub(sheet.info.weight)
}

/// The larger of two estimates: by the size of the rules, and by the work of a short trial, since
/// a few short rules can describe thousands of moves.
pub fn weight(sheet: &Arc<Sheet>) -> u64 {
    let rules = &sheet.rules;
    let is_dynamic = |clause: &&Clause| rules.relations[clause.head.relation].scope > Scope::Game;
    let size = |clause: &Clause| 16 * clause.body.len() + clause.variables.len().min(12).pow(3);
    let by_size = rules.clauses.iter().filter(is_dynamic).map(size).sum::<usize>() as u64 / 48;

    let mut prover_reasoner = ProverReasoner::new(sheet.clone());
    prover_reasoner.allow(3 * TRIAL_WORK);
    let mut works = vec![0];
    // Faults of the rules are for whoever plays the game to find.
    let _ = trial(&mut prover_reasoner, rules.roles.len(), &mut works);
    works.push(prover_reasoner.work());
    // The median leaves out the first step's tables, which are made once.
    let mut steps: Vec<u64> = works.array_windows().map(|[before, after]| after - before).collect();
    steps.sort_unstable();
    16 + by_size.max(steps[steps.len() / 2] / WORK_PER_WEIGHT)
}

/// Plays each seat's middle move, and notes the work done after each step.
fn trial(
    prover_reasoner: &mut ProverReasoner,
    seats: usize,
    works: &mut Vec<u64>,
) -> Result<(), RuleError> {
    prover_reasoner.start()?;
    for _ in 0..TRIAL_STEPS {
        if prover_reasoner.is_terminal() || prover_reasoner.work() > TRIAL_WORK {
            break;
        }
        let mut moves: Vec<Move> = Vec::new();
        for seat in 0..seats {
            let mut legal = Vec::new();
            prover_reasoner.legal(seat, &mut legal)?;
            moves.push(legal.get(legal.len() / 2).copied().unwrap_or_default());
        }
        prover_reasoner.step(&moves)?;
        works.push(prover_reasoner.work());
    }
    Ok(())
}
