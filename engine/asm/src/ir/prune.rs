//! Removes code whose results nobody uses.

use super::{Block, Function, Op, Statement};

pub fn prune(function: &mut Function) {
    let mut used = vec![false; function.locals as usize];
    mark(&mut used, &function.results);
    // Going backwards finds most uses at once; a loop or a late store needs another round.
    let mut count = usize::MAX;
    while count != used.iter().filter(|used| **used).count() {
        count = used.iter().filter(|used| **used).count();
        find_uses(&function.body, &mut used);
    }
    sweep(&mut function.body, &used);
}

fn mark(used: &mut [bool], operands: &[Op]) {
    for operand in operands {
        if let Op::Local(local) = operand {
            used[*local as usize] = true;
        }
    }
}

/// Whether the block does anything that is needed.
fn find_uses(block: &Block, used: &mut [bool]) -> bool {
    let mut needed = false;
    for statement in block.iter().rev() {
        match statement {
            Statement::Set(local, _) | Statement::Assign(local, _) if !used[*local as usize] => {
                continue;
            }
            Statement::Set(_, pure) => mark(used, &pure.operands()),
            Statement::Assign(_, value) => mark(used, &[*value]),
            Statement::Store { place, value, .. } => mark(used, &[place.address, *value]),
            Statement::Copy { to, from, .. } => mark(used, &[to.address, from.address]),
            Statement::Clear { place, .. } => mark(used, &[place.address]),
            Statement::If(condition, then, otherwise) => {
                if !crate::with_stack(|| find_uses(then, used) | find_uses(otherwise, used)) {
                    continue;
                }
                mark(used, &[*condition]);
            }
            Statement::Loop(body) => drop(crate::with_stack(|| find_uses(body, used))),
            Statement::Call { arguments, .. } => mark(used, arguments),
            Statement::Break | Statement::Trap | Statement::Update(_) => {}
        }
        needed = true;
    }
    needed
}

fn sweep(block: &mut Block, used: &[bool]) {
    block.retain_mut(|statement| match statement {
        Statement::Set(local, _) | Statement::Assign(local, _) => used[*local as usize],
        Statement::If(_, then, otherwise) => {
            crate::with_stack(|| [&mut *then, &mut *otherwise].map(|arm| sweep(arm, used)));
            !then.is_empty() || !otherwise.is_empty()
        }
        Statement::Loop(body) => {
            crate::with_stack(|| sweep(body, used));
            true
        }
        _ => true,
    });
}
