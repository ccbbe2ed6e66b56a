//! What each state of a graph is worth under best play.

use std::collections::VecDeque;

use agon_core::{Seat, Seats};
use smallvec::SmallVec;

use super::graph::Backward;
use super::{Edge, Graph, StateId};

/// Expected points, per seat.
pub(super) type ExpectedPoints = SmallVec<f64, 4>;

/// What the seats play for.
#[derive(Clone, Copy)]
pub(super) enum Objective {
    /// Each seat for its own points, and then against the others'. The graph must be whole and
    /// without cycles.
    Own,
    /// One seat for its points and all others against it. Play that never ends, or that leaves the
    /// graph, is worth `floor`. Only that seat's worth has a meaning.
    Secure { seat: Seat, floor: f64 },
}

/// Whether two sums of probabilities are equal but for rounding.
pub(super) fn is_near(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-7
}

pub(super) struct Values<'g> {
    graph: &'g Graph,
    backward: &'g Backward<'g>,
    objective: Objective,
    seats: usize,
    worths: Vec<f64>,
}

impl<'g> Values<'g> {
    /// `finite` is [`Backward::finite`].
    pub fn new(
        graph: &'g Graph,
        backward: &'g Backward<'g>,
        finite: &[StateId],
        seats: usize,
        objective: Objective,
    ) -> Values<'g> {
        let mut values = Values { graph, backward, objective, seats, worths: Vec::new() };
        values.worths = vec![values.floor(); graph.states() * seats];
        for state in finite {
            values.update(*state);
        }
        // Around cycles, worths rise from the floor until nothing changes.
        let mut is_current = backward.marks(finite.iter().copied());
        let mut stale: VecDeque<_> =
            graph.ids().rev().filter(|s| !is_current[*s as usize]).collect();
        while let Some(state) = stale.pop_front() {
            is_current[state as usize] = true;
            if values.update(state) {
                for (from, _) in backward.entering(state) {
                    if std::mem::take(&mut is_current[*from as usize]) {
                        stale.push_back(*from);
                    }
                }
            }
        }
        values
    }

    /// The worth of the game before its initial state is drawn.
    pub fn at_start(&self) -> ExpectedPoints {
        self.expected(self.graph.starts())
    }

    /// The edges of a line of best play from the start to an end, the first being the start's.
    /// The `resisting` seats put the end off as long as they can, and the others hasten it.
    pub fn line(&self, resisting: Seats) -> Option<Vec<Edge>> {
        let graph = self.graph;
        let mut is_best = vec![false; graph.starts().len()];
        for state in graph.ids() {
            for option in graph.options(state) {
                let best = self.agree(&self.expected(option), self.of(state));
                is_best.extend(option.iter().map(|_| best));
            }
        }
        let need = |state| match graph.is_terminal(state) {
            true => 0,
            false if resisting.contains(graph.chooser(state)) => {
                let best = graph.node(state).edges.clone().filter(|edge| is_best[*edge as usize]);
                best.count().max(1) as u32
            }
            false => 1,
        };
        let settled = self.backward.settle(need, |edge| is_best[edge as usize]);
        let start = settled.iter().find(|(state, _)| graph.is_initial(*state))?.0;
        let mut onward = vec![None; graph.states()];
        settled.into_iter().for_each(|(state, edge)| onward[state as usize] = edge);
        let first = graph.starts().iter().find(|edge| edge.to == start).copied();
        let next = |edge: &Edge| Some(graph.edges[onward[edge.to as usize]? as usize]);
        Some(std::iter::successors(first, next).collect())
    }

    fn of(&self, state: StateId) -> &[f64] {
        &self.worths[state as usize * self.seats..][..self.seats]
    }

    fn floor(&self) -> f64 {
        match self.objective {
            Objective::Own => 0.0,
            Objective::Secure { floor, .. } => floor,
        }
    }

    fn agree(&self, a: &[f64], b: &[f64]) -> bool {
        match self.objective {
            Objective::Own => a.iter().zip(b).all(|(a, b)| is_near(*a, *b)),
            Objective::Secure { seat, .. } => is_near(a[seat], b[seat]),
        }
    }

    fn prefers(&self, chooser: Seat, a: &[f64], b: &[f64]) -> bool {
        match self.objective {
            Objective::Own if is_near(a[chooser], b[chooser]) => {
                a.iter().sum::<f64>() < b.iter().sum()
            }
            Objective::Own => a[chooser] > b[chooser],
            Objective::Secure { seat, .. } if seat == chooser => a[seat] > b[seat],
            Objective::Secure { seat, .. } => a[seat] < b[seat],
        }
    }

    /// The worth of one joint move. Outcomes that the search did not follow are worth the floor.
    fn expected(&self, outcomes: &[Edge]) -> ExpectedPoints {
        let unseen = 1.0 - outcomes.iter().map(|edge| edge.probability).sum::<f64>();
        let rest = if is_near(unseen, 0.0) { 0.0 } else { unseen * self.floor() };
        let sum = |seat: Seat| {
            outcomes.iter().fold(rest, |sum, edge| sum + edge.probability * self.of(edge.to)[seat])
        };
        (0..self.seats).map(sum).collect()
    }

    /// Works out the state's worth from its successors'. True if it changed.
    fn update(&mut self, state: StateId) -> bool {
        let graph = self.graph;
        let worth: ExpectedPoints = match graph.scores(state) {
            Some(points) => points.iter().map(|points| *points as f64).collect(),
            None => {
                let unseen = graph.is_open(state).then(|| self.expected(&[]));
                let options =
                    graph.options(state).map(|option| self.expected(option)).chain(unseen);
                let chooser = graph.chooser(state);
                let better = |a: ExpectedPoints, b: ExpectedPoints| {
                    if self.prefers(chooser, &b, &a) { b } else { a }
                };
                options.reduce(better).unwrap_or_else(|| self.expected(&[]))
            }
        };
        let changed = match self.objective {
            Objective::Own => true,
            Objective::Secure { seat, .. } => {
                worth[seat] - self.of(state)[seat] > 1e-13 * worth[seat].abs().max(1.0)
            }
        };
        self.worths[state as usize * self.seats..][..self.seats].copy_from_slice(&worth);
        changed
    }
}
