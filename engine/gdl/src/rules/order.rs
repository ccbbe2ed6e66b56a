//! Chooses the order in which a clause's conditions are tried.
//!
//! Sheets are tuned for provers that go from left to right, and some are feasible in no other
//! order. So a condition of unknown cost keeps its place, and only lookups in tables move.

use rustc_hash::FxHashSet;

use super::{Atom, Clause, Literal};
use crate::terms::Row;

/// The size of a table, and the number of different values in each column.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    rows: f32,
    columns: Vec<f32>,
}

impl Statistics {
    pub fn of(rows: impl Iterator<Item = Row>) -> Statistics {
        let (mut count, mut columns) = (0_usize, Vec::new());
        for row in rows {
            count += 1;
            columns.resize_with(row.len(), FxHashSet::default);
            for (column, term) in columns.iter_mut().zip(row) {
                column.insert(term);
            }
        }
        Statistics { rows: count as f32, columns: columns.iter().map(|c| c.len() as f32).collect() }
    }

    /// How many rows a lookup of `atom` is likely to find.
    pub fn estimate(&self, atom: &Atom, bound: &[bool]) -> f32 {
        let known = atom.arguments.iter().zip(&self.columns).filter(|(a, _)| a.is_bound(bound));
        known.fold(self.rows, |rows, (_, values)| rows / values)
    }
}

impl Atom {
    /// How many rows to expect from a table whose size is not known yet.
    pub fn guess(&self, bound: &[bool]) -> f32 {
        let mut rows = 1.0;
        let mut count = |variable: usize| rows *= if bound[variable] { 1.0 } else { 4.0 };
        self.arguments.iter().for_each(|argument| argument.each_variable(&mut count));
        rows
    }
}

/// The positions of the clause's literals in the order to try them, given the variables that are
/// `bound` at the start. `estimate` is a lookup's likely number of answers, or `None` if the atom
/// has to be derived.
pub fn order(
    clause: &Clause,
    bound: &[bool],
    estimate: impl Fn(&Atom, &[bool]) -> Option<f32>,
) -> Vec<usize> {
    let mut bound = bound.to_vec();
    let mut rest: Vec<usize> = (0..clause.body.len()).collect();
    let mut chosen = Vec::with_capacity(rest.len());
    loop {
        // Lookups that only test come at once, derived tests when nothing before them is left.
        let is_cheap = |literal: &Literal| {
            literal.is_bound(&bound) && literal.atom().is_none_or(|a| estimate(a, &bound).is_some())
        };
        chosen.extend(rest.extract_if(.., |index| is_cheap(&clause.body[*index])));
        let mut is_due = true;
        chosen.extend(rest.extract_if(.., |index| {
            let literal = &clause.body[*index];
            let is_test = literal.is_bound(&bound);
            is_due &= is_test || !matches!(literal, Literal::Holds(_));
            is_due && is_test
        }));

        let mut best: Option<(f32, usize)> = None;
        let mut is_behind_derived = false;
        for (place, index) in rest.iter().enumerate() {
            let Literal::Holds(atom) = &clause.body[*index] else { continue };
            let answers = match estimate(atom, &bound) {
                Some(answers) if answers <= 1.0 || !is_behind_derived => answers,
                Some(_) => continue,
                None => {
                    is_behind_derived = true;
                    f32::INFINITY
                }
            };
            if best.is_none_or(|(fewest, _)| answers < fewest) {
                best = Some((answers, place));
            }
        }
        let Some((_, place)) = best else { return chosen };
        let index = rest.remove(place);
        clause.body[index].each_variable(|variable| bound[variable] = true);
        chosen.push(index);
    }
}
