//! Decides when each update is stored: as soon as nothing can read the old value any more.

use std::collections::BTreeSet;

use super::clashes::ClashRisk;
use super::updates::Update;
use crate::hir::StoredId;
use crate::ir::{Block, Statement};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Where it fires.
    Now,
    /// At the end of its own block.
    Later,
    /// At the end of an enclosing block, if it fired.
    IfFired,
    /// It is in a loop, so it is written down and stored at the end of the scope.
    Journal,
}

type Reads = BTreeSet<StoredId>;

struct Placer<'a> {
    updates: &'a [Update],
    verdicts: &'a [ClashRisk],
    timings: Vec<Timing>,
}

/// The timing of each update. A store that is not made at once gets a mark in `block`: the
/// update's number plus the number of updates.
pub fn place(block: &mut Block, updates: &[Update], verdicts: &[ClashRisk]) -> Vec<Timing> {
    let mut placer = Placer { updates, verdicts, timings: vec![Timing::Now; updates.len()] };
    placer.block(block, &Reads::new());
    placer.timings
}

fn add_reads(statement: &Statement, reads: &mut Reads) {
    crate::with_stack(|| match statement {
        Statement::Set(_, pure) => reads.extend(pure.load().and_then(|load| load.place.region)),
        Statement::Copy { from, .. } => reads.extend(from.region),
        Statement::Call { reads: called, .. } => reads.extend(called),
        Statement::If(_, then, otherwise) => {
            then.iter().chain(otherwise).for_each(|inner| add_reads(inner, reads))
        }
        Statement::Loop(body) => body.iter().for_each(|inner| add_reads(inner, reads)),
        _ => {}
    });
}

impl Placer<'_> {
    /// Places what can be stored within `block`, given what may be read `after` it. Returns the rest.
    fn block(&mut self, block: &mut Block, after: &Reads) -> Vec<usize> {
        let (mut later, mut waiting) = (after.clone(), Vec::new());
        for statement in block.iter_mut().rev() {
            let mut own = Reads::new();
            add_reads(statement, &mut own);
            let (pending, timing) = crate::with_stack(|| match statement {
                Statement::Update(index)
                    if self.verdicts[*index] != ClashRisk::Ledger
                        && later.contains(&self.updates[*index].stored) =>
                {
                    (vec![*index], Timing::Later)
                }
                Statement::If(_, then, otherwise) => (
                    [self.block(then, &later), self.block(otherwise, &later)].concat(),
                    Timing::IfFired,
                ),
                Statement::Loop(body) => (self.block(body, &(&later | &own)), Timing::Journal),
                _ => (Vec::new(), Timing::Now),
            });
            pending.iter().for_each(|index| self.timings[*index] = timing);
            waiting.extend(pending.into_iter().filter(|_| timing != Timing::Journal));
            later.append(&mut own);
        }
        let (rest, here): (Vec<usize>, Vec<usize>) =
            waiting.into_iter().partition(|index| after.contains(&self.updates[*index].stored));
        block.extend(here.into_iter().map(|index| Statement::Update(self.updates.len() + index)));
        rest
    }
}
