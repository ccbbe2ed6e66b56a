//! A game's state transition system, as far as a search has seen it.

use std::ops::Range;

use agon_core::{RuleError, Seat};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::snapshots::Snapshots;
use super::{Path, StateId, Step, Stopped};

#[derive(Default)]
pub struct Graph {
    pub(super) snapshots: Snapshots,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// The edges into the initial states, of which a game with chance can have several.
    pub(super) starts: Range<u32>,
    pub(super) steps: IndexSet<Step, FxBuildHasher>,
    /// The points of each seat, for each way in which the game was seen to end.
    pub(super) results: IndexSet<Vec<i64>, FxBuildHasher>,
    /// Each different fault of the rules, where it was first met.
    pub flaws: Vec<Flaw>,
    pub stopped: Option<Stopped>,
}

pub(super) struct Node {
    /// The state and step by which the search came here first. An initial state has no such state.
    pub parent: (Option<StateId>, u32),
    pub edges: Range<u32>,
    pub kind: NodeKind,
    /// The seat that chooses the next step, if only one does.
    pub chooser: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeKind {
    /// Some of its transitions were not followed, or failed.
    Open,
    Expanded,
    /// A position in [`Graph::results`], unless the rules gave no scores.
    Terminal(Option<u32>),
}

/// A joint move and a state that it leads to.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: StateId,
    pub(super) step: u32,
    /// How likely the joint move is to lead there.
    pub probability: f64,
}

/// A fault of the rules, and a shortest way to it.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub error: RuleError,
    pub path: Path,
    /// Whether the path's last step fails. If not, the fault is in the state that it reaches.
    pub in_step: bool,
}

impl Graph {
    pub fn states(&self) -> usize {
        self.nodes.len()
    }

    pub fn transitions(&self) -> usize {
        self.edges.len() - self.starts.len()
    }

    pub fn terminals(&self) -> usize {
        self.ids().filter(|state| self.is_terminal(*state)).count()
    }

    pub fn ids(&self) -> Range<StateId> {
        0..self.nodes.len() as StateId
    }

    pub fn starts(&self) -> &[Edge] {
        self.slice(&self.starts)
    }

    pub fn is_initial(&self, state: StateId) -> bool {
        self.node(state).parent.0.is_none()
    }

    pub fn is_terminal(&self, state: StateId) -> bool {
        matches!(self.node(state).kind, NodeKind::Terminal(_))
    }

    /// Whether the state may have transitions that the graph lacks.
    pub fn is_open(&self, state: StateId) -> bool {
        self.node(state).kind == NodeKind::Open
    }

    /// Each seat's points in a terminal state.
    pub fn scores(&self, state: StateId) -> Option<&[i64]> {
        let NodeKind::Terminal(result) = self.node(state).kind else { return None };
        Some(&self.results[result? as usize])
    }

    /// The state, for [`Machine::load`](agon_core::Machine::load).
    pub fn snapshot(&self, state: StateId) -> &[u8] {
        self.snapshots.get(state)
    }

    pub fn edges(&self, state: StateId) -> &[Edge] {
        self.slice(&self.node(state).edges)
    }

    pub fn step(&self, edge: &Edge) -> &Step {
        &self.steps[edge.step as usize]
    }

    /// A shortest path to the state.
    pub fn path_to(&self, mut state: StateId) -> Path {
        let mut steps = Vec::new();
        loop {
            let (parent, step) = self.node(state).parent;
            let step = self.steps[step as usize].clone();
            let Some(parent) = parent else {
                steps.reverse();
                return Path { start: step, steps };
            };
            steps.push(step);
            state = parent;
        }
    }

    pub(super) fn node(&self, state: StateId) -> &Node {
        &self.nodes[state as usize]
    }

    pub(super) fn chooser(&self, state: StateId) -> Seat {
        self.node(state).chooser.into()
    }

    /// The state's edges, one group per joint move.
    pub(super) fn options(&self, state: StateId) -> impl Iterator<Item = &[Edge]> {
        self.edges(state).chunk_by(|a, b| self.step(a).moves == self.step(b).moves)
    }

    fn slice(&self, range: &Range<u32>) -> &[Edge] {
        &self.edges[range.start as usize..range.end as usize]
    }
}

/// A graph's transitions, by the state that they lead to.
pub(super) struct Backward<'g> {
    graph: &'g Graph,
    /// Where each state's entries begin, and where the last state's end.
    bounds: Vec<u32>,
    /// The state that a transition leaves, and its position among the graph's edges.
    entries: Vec<(StateId, u32)>,
}

impl<'g> Backward<'g> {
    pub fn of(graph: &'g Graph) -> Backward<'g> {
        let mut bounds = vec![0; graph.states() + 1];
        for edge in graph.ids().flat_map(|state| graph.edges(state)) {
            bounds[edge.to as usize] += 1;
        }
        for index in 1..bounds.len() {
            bounds[index] += bounds[index - 1];
        }
        let mut entries = vec![(0, 0); bounds[graph.states()] as usize];
        for from in graph.ids().rev() {
            for index in graph.node(from).edges.clone().rev() {
                let bound = &mut bounds[graph.edges[index as usize].to as usize];
                *bound -= 1;
                entries[*bound as usize] = (from, index);
            }
        }
        Backward { graph, bounds, entries }
    }

    pub fn entering(&self, state: StateId) -> &[(StateId, u32)] {
        let state = state as usize;
        &self.entries[self.bounds[state] as usize..self.bounds[state + 1] as usize]
    }

    /// Works backwards from the states that `need` nothing. Any other state is reached once as many
    /// of its `usable` edges as it needs lead to reached states. Returns the states in that order,
    /// each with the edge that completed it.
    pub fn settle(
        &self,
        need: impl Fn(StateId) -> u32,
        usable: impl Fn(u32) -> bool,
    ) -> Vec<(StateId, Option<u32>)> {
        let mut needs: Vec<u32> = self.graph.ids().map(need).collect();
        let ready = self.graph.ids().filter(|state| needs[*state as usize] == 0);
        let mut reached: Vec<_> = ready.map(|state| (state, None)).collect();
        let mut next = 0;
        while let Some(&(state, _)) = reached.get(next) {
            next += 1;
            for &(from, edge) in self.entering(state) {
                let need = &mut needs[from as usize];
                if *need > 0 && usable(edge) {
                    *need -= 1;
                    if *need == 0 {
                        reached.push((from, Some(edge)));
                    }
                }
            }
        }
        reached
    }

    /// The states from which no cycle can be reached, each after all its successors.
    pub fn finite(&self) -> Vec<StateId> {
        let settled = self.settle(|state| self.graph.edges(state).len() as u32, |_| true);
        settled.into_iter().map(|(state, _)| state).collect()
    }

    /// For each state, whether it is among `states`.
    pub fn marks(&self, states: impl IntoIterator<Item = StateId>) -> Vec<bool> {
        let mut marks = vec![false; self.graph.states()];
        states.into_iter().for_each(|state| marks[state as usize] = true);
        marks
    }
}
