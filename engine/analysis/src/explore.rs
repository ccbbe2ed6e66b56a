//! Builds a game's graph breadth first, merging equal states.

use std::ops::Range;

use agon_core::{Chance, Diagnostic, Game, Machine, Move, RuleError, Seats};

use super::choices::Choices;
use super::graph::{Node, NodeKind};
use super::{Edge, Flaw, Graph, Meter, Path, StateId, Step, Stopped};

/// A search gives up on rules that fail in more ways than this.
pub(super) const MAX_FLAWS: usize = 10;

/// Whether two errors are one mistake of the rules, met with different values.
pub(super) fn is_same_fault(a: &Diagnostic, b: &Diagnostic) -> bool {
    let places = |error: &Diagnostic| {
        let mut spans: Vec<_> = error.labels.iter().take(2).map(|(span, _)| *span).collect();
        spans.sort_unstable();
        spans
    };
    places(a) == places(b) && (!a.labels.is_empty() || a.message == b.message)
}

/// What a search does besides building the graph.
pub(super) trait Visitor {
    /// Looks at a state that is new. An error is a fault of the rules.
    fn discover(&mut self, _machine: &mut dyn Machine) -> Result<(), RuleError> {
        Ok(())
    }

    fn step(
        &mut self,
        machine: &mut dyn Machine,
        moves: &[Move],
        chance: &mut Chance,
    ) -> Result<(), RuleError> {
        machine.step(moves, Seats::NONE, chance)
    }

    /// Whether the search is to end instead of expanding this state.
    fn ends_at(&mut self, _graph: &Graph, _state: StateId, _choices: &Choices) -> bool {
        false
    }
}

impl Visitor for () {}

impl Graph {
    /// Follows every joint move and every outcome of chance, as far as the meter allows.
    pub fn explore(game: &dyn Game, meter: &mut Meter<'_>) -> Graph {
        Graph::explore_with(game, meter, &mut ())
    }

    pub(super) fn explore_with(
        game: &dyn Game,
        meter: &mut Meter<'_>,
        visitor: &mut impl Visitor,
    ) -> Graph {
        let mut search = Exploration {
            game,
            machine: game.machine(),
            choices: Choices::new(game.info().seats.len()),
            graph: Graph::default(),
            meter,
            visitor,
            step: Step::default(),
            chance: Chance::first_outcome(),
            snapshot: Vec::new(),
        };
        search.graph.stopped = search.run().err();
        search.graph
    }
}

struct Exploration<'a, 'm, V> {
    game: &'a dyn Game,
    machine: Box<dyn Machine>,
    choices: Choices,
    graph: Graph,
    meter: &'a mut Meter<'m>,
    visitor: &'a mut V,
    /// The step being made.
    step: Step,
    chance: Chance,
    snapshot: Vec<u8>,
}

impl<V: Visitor> Exploration<'_, '_, V> {
    fn run(&mut self) -> Result<(), Stopped> {
        let started = self.follow(None);
        self.graph.starts = self.edges_since(0);
        started?;
        let mut state = 0;
        while self.graph.ids().contains(&state) {
            if !self.graph.is_terminal(state) && self.list_choices(state) {
                if self.visitor.ends_at(&self.graph, state, &self.choices) {
                    break;
                }
                self.expand(state)?;
            }
            state += 1;
        }
        Ok(())
    }

    /// False if the state has no joint move, which is a fault.
    fn list_choices(&mut self, state: StateId) -> bool {
        self.machine.load(self.graph.snapshot(state));
        let listed = self.choices.list(&mut *self.machine);
        let listed = listed.and_then(|()| self.choices.require_moves(self.game.info()));
        listed.map_err(|error| self.flaw(error, Some(state), false)).is_ok()
    }

    fn expand(&mut self, state: StateId) -> Result<(), Stopped> {
        let first = self.graph.edges.len();
        let chooser = self.choices.choosers().iter().next().unwrap_or(0);
        self.graph.nodes[state as usize].chooser = chooser as u8;
        let mut is_whole = true;
        loop {
            self.step.moves.clear();
            self.step.moves.extend(self.choices.made());
            let followed = self.follow(Some(state));
            self.graph.nodes[state as usize].edges = self.edges_since(first);
            is_whole &= followed?;
            if !self.choices.advance() {
                break;
            }
        }
        if self.choices.is_cut() {
            return Err(Stopped::Moves);
        }
        if is_whole {
            self.graph.nodes[state as usize].kind = NodeKind::Expanded;
        }
        Ok(())
    }

    /// Adds the edges of the current joint move, or of the start. False if an outcome failed.
    fn follow(&mut self, from: Option<StateId>) -> Result<bool, Stopped> {
        let first = self.graph.edges.len();
        let followed = self.follow_outcomes(from);
        if self.graph.edges.len() > first + 1 {
            let mut edges = self.graph.edges.split_off(first);
            edges.sort_by_key(|edge| edge.to);
            self.graph.edges.extend(edges.chunk_by(|a, b| a.to == b.to).map(|same| Edge {
                probability: same.iter().map(|edge| edge.probability).sum(),
                ..same[0]
            }));
        }
        followed
    }

    fn follow_outcomes(&mut self, from: Option<StateId>) -> Result<bool, Stopped> {
        let mut is_whole = true;
        loop {
            self.meter.step()?;
            self.meter.allow_work(self.machine.proof_work())?;
            let stepped = match from {
                None => self.machine.start(&mut self.chance),
                Some(state) => {
                    self.machine.load(self.graph.snapshot(state));
                    self.visitor.step(&mut *self.machine, self.choices.moves(), &mut self.chance)
                }
            };
            let probability = self.step.record_draws(&self.chance);
            match stepped {
                Ok(()) => self.arrive(from, probability)?,
                Err(error) => {
                    is_whole = false;
                    self.flaw(error, from, true);
                }
            }
            if !self.chance.next_outcome() {
                return Ok(is_whole);
            }
        }
    }

    /// Adds an edge to the machine's state, and that state if it is new.
    fn arrive(&mut self, from: Option<StateId>, probability: f64) -> Result<(), Stopped> {
        // Solving adds nine bytes to each edge.
        self.meter.hold(size_of::<Edge>() + 9)?;
        let step = match self.graph.steps.get_index_of(&self.step) {
            Some(known) => known,
            None => {
                self.meter.hold(112 + 16 * (self.step.moves.len() + self.step.draws.len()))?;
                self.graph.steps.insert_full(self.step.clone()).0
            }
        } as u32;
        self.machine.save(&mut self.snapshot);
        // Solving adds a worth per seat, and the lists that it works through.
        let bytes = self.snapshot.len() + size_of::<Node>() + 8 * self.game.info().seats.len() + 40;
        let (to, is_new) =
            self.graph.snapshots.intern(&self.snapshot, || self.meter.hold_state(bytes))?;
        if is_new {
            self.discover(to, (from, step));
        }
        self.graph.edges.push(Edge { to, step, probability });
        Ok(())
    }

    fn discover(&mut self, state: StateId, parent: (Option<StateId>, u32)) {
        self.graph.nodes.push(Node { parent, edges: 0..0, kind: NodeKind::Open, chooser: 0 });
        if self.machine.is_terminal() {
            let scores =
                self.machine.scores().map_err(|error| self.flaw(error, Some(state), false));
            let result = scores.ok().map(|scores| {
                let points = scores.iter().map(|score| score.points).collect();
                self.graph.results.insert_full(points).0 as u32
            });
            self.graph.nodes[state as usize].kind = NodeKind::Terminal(result);
        }
        if let Err(error) = self.visitor.discover(&mut *self.machine) {
            self.flaw(error, Some(state), false);
        }
    }

    /// Notes a fault in `state`, or in the current step out of it.
    fn flaw(&mut self, error: RuleError, state: Option<StateId>, in_step: bool) {
        let flaws = &self.graph.flaws;
        if flaws.len() >= MAX_FLAWS || flaws.iter().any(|flaw| is_same_fault(&flaw.error, &error)) {
            return;
        }
        let path = match state {
            None => Path { start: self.step.clone(), steps: Vec::new() },
            Some(state) => {
                let mut path = self.graph.path_to(state);
                path.steps.extend(in_step.then(|| self.step.clone()));
                path
            }
        };
        self.graph.flaws.push(Flaw { error, path, in_step });
    }

    fn edges_since(&self, first: usize) -> Range<u32> {
        first as u32..self.graph.edges.len() as u32
    }
}
