//! The fuel that bots pay for one simulated step.
//!
//! It follows from the rule text alone, and is the same whether or not the game has a network.

use std::sync::Arc;

use agon_core::{Move, RuleError};

use crate::direct::Direct;
use crate::game::Sheet;
use crate::reasoner::Reasoner;
use crate::rules::{Clause, Scope};

/// The trial ends after this many steps of the game, or of the prover.
const TRIAL_STEPS: u64 = 8;
const TRIAL_WORK: u64 = 1_000_000;
/// A compromise: a network is often a hundred times faster than the prover, but some games have none.
const WORK_PER_FUEL: u64 = 20;

/// The larger of two estimates: by the size of the rules, and by the work of a short trial, since
/// a few short rules can describe thousands of moves.
pub fn weight(sheet: &Arc<Sheet>) -> u64 {
    let rules = &sheet.rules;
    let is_dynamic = |clause: &&Clause| rules.relations[clause.head.relation].scope > Scope::Game;
    let size = |clause: &Clause| 16 * clause.body.len() + clause.variables.len().min(12).pow(3);
    let by_size = rules.clauses.iter().filter(is_dynamic).map(size).sum::<usize>() as u64 / 48;

    let mut direct = Direct::new(sheet.clone());
    direct.allow(TRIAL_WORK);
    let mut works = vec![0];
    // Faults of the rules are for whoever plays the game to find.
    let _ = trial(&mut direct, rules.roles.len(), &mut works);
    works.push(direct.work());
    // The median leaves out the first step's tables, which are made once.
    let mut steps: Vec<u64> = works.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_unstable();
    16 + by_size.max(steps[steps.len() / 2] / WORK_PER_FUEL)
}

/// Plays each seat's middle move, and notes the work done after each step.
fn trial(direct: &mut Direct, seats: usize, works: &mut Vec<u64>) -> Result<(), RuleError> {
    direct.start()?;
    for _ in 0..TRIAL_STEPS {
        if direct.is_terminal() || direct.work() > TRIAL_WORK {
            break;
        }
        let mut moves: Vec<Move> = Vec::new();
        for seat in 0..seats {
            let mut legal = Vec::new();
            direct.legal(seat, &mut legal)?;
            moves.push(legal.get(legal.len() / 2).copied().unwrap_or_default());
        }
        direct.step(&moves)?;
        works.push(direct.work());
    }
    Ok(())
}
