//! Proves which updates of one scope cannot clash.

use super::loops::Loop;
use super::updates::Update;
use crate::hir::Change;
use crate::ir::Op;

/// The most earlier updates that one is compared with at run time.
const MAX_RIVALS: usize = 6;
/// Past this many updates of one function in a scope, comparing all pairs is not worth it.
const MAX_COMPARED: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClashRisk {
    /// It can only clash with these earlier updates, none of which is in a loop.
    Direct {
        rivals: Vec<usize>,
    },
    Ledger,
}

pub fn clash_risk(updates: &[Update], needs_ledger: impl Fn(&Update) -> bool) -> Vec<ClashRisk> {
    let mut in_ledger: Vec<bool> = updates.iter().map(needs_ledger).collect();
    let mut rivals = vec![Vec::new(); updates.len()];
    let mut order: Vec<usize> = (0..updates.len()).collect();
    order.sort_by_key(|index| updates[*index].stored);
    for group in order.chunk_by(|a, b| updates[*a].stored == updates[*b].stored) {
        if group.len() > MAX_COMPARED || group.iter().all(|index| in_ledger[*index]) {
            group.iter().for_each(|index| in_ledger[*index] = true);
            continue;
        }
        for (position, &later) in group.iter().enumerate() {
            let may_clash = |earlier: &usize| may_clash(&updates[*earlier], &updates[later]);
            rivals[later] = group[..=position].iter().copied().filter(may_clash).collect();
            let repeats = |index: &usize| !updates[*index].loops.is_empty();
            in_ledger[later] |= rivals[later].len() > MAX_RIVALS
                || rivals[later].iter().any(|rival| repeats(rival) || repeats(&later));
        }
    }
    // The ledger finds a clash only if it is given both updates.
    let is_split = |in_ledger: &[bool], later: usize| {
        rivals[later].iter().any(|earlier| in_ledger[*earlier] != in_ledger[later])
    };
    while let Some(later) = (0..updates.len()).find(|later| is_split(&in_ledger, *later)) {
        rivals[later].iter().chain([&later]).for_each(|index| in_ledger[*index] = true);
    }
    let risk = |(in_ledger, rivals)| {
        if in_ledger { ClashRisk::Ledger } else { ClashRisk::Direct { rivals } }
    };
    in_ledger.into_iter().zip(rivals).map(risk).collect()
}

/// Whether two updates of one function, or one with itself, can disagree about a location.
fn may_clash(a: &Update, b: &Update) -> bool {
    let shared: Vec<&Loop> =
        a.loops.iter().zip(&b.loops).take_while(|(a, b)| a == b).map(|(each, _)| each).collect();
    let is_fixed = |op: &Op| match (op, shared.first()) {
        (Op::Local(local), Some(outermost)) => *local < outermost.first_local,
        _ => true,
    };
    let agree = a.change == b.change
        && (a.change != Change::Assign || a.value == b.value && a.value.iter().all(is_fixed));
    let keys = || a.keys.iter().zip(&b.keys);
    if agree || keys().any(|(a, b)| a.range.1 < b.range.0 || b.range.1 < a.range.0) {
        return false;
    }
    // If the location tells the round of every shared loop, both updates are from one round.
    let tells = |each: &&Loop| {
        keys().any(|(a, b)| Some(a.base) == each.key && a.base == b.base && a.offset == b.offset)
    };
    let one_round = shared.iter().all(tells);
    let exclusive = a.path.iter().zip(&b.path).any(|(a, b)| a.0 == b.0 && a.1 != b.1);
    let apart = keys()
        .any(|(a, b)| a.base == b.base && a.offset != b.offset && (one_round || is_fixed(&a.base)));
    !(apart || one_round && (exclusive || std::ptr::eq(a, b)))
}
