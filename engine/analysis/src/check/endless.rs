//! Finds play that does not end.

use agon_core::{Diagnostic, Language, Severity};
use rustc_hash::FxHashMap;

use super::script::Script;
use super::{Finding, RulesChecker};
use crate::graph::Backward;
use crate::{Graph, Path};

/// A replay of a match that does not end shows this many steps.
const SHOWN: u32 = 100;

impl RulesChecker<'_, '_> {
    /// The worst that is known: a state with no way to an end, a random match that did not end, or
    /// a cycle that the seats could keep to.
    pub(super) fn endlessness(&mut self, graph: &Graph) -> Option<Finding> {
        let backward = Backward::of(graph);
        let limit = self.effort.match_steps;
        let hint = format!(
            "a match is stopped after {limit} steps; to end it sooner, count the steps in the state \
             and make it terminal at a limit"
        );
        // GDL sheets often leave the limit to their host.
        let is_asm = self.info.source.language == Language::Asm;
        let severity = if is_asm { Severity::Error } else { Severity::Warning };
        let fault =
            |message: String| Diagnostic { severity, ..Diagnostic::error(message).hint(&hint) };

        let may_end = |state| graph.is_terminal(state) || graph.is_open(state);
        let escaping = backward.settle(|state| u32::from(!may_end(state)), |_| true);
        let escapes = backward.marks(escaping.into_iter().map(|(state, _)| state));
        if let Some(trap) = graph.ids().find(|state| !escapes[*state as usize]) {
            let path = graph.path_to(trap);
            let message = match path.steps.len() {
                0 => "the game does not end: no play leads to a terminal state".to_owned(),
                steps => format!(
                    "the game does not end: after step {steps}, no play leads to a terminal state"
                ),
            };
            return Some(self.along(fault(message), path));
        }
        if let Some(seed) = self.unfinished.filter(|_| graph.stopped.is_some()) {
            let message =
                format!("the game does not end: a random match went on for {limit} steps");
            let attempt = self.runner.play(&Script::random(seed), SHOWN.min(limit));
            return Some(Finding { path: None, ..attempt.into_finding(fault(message), self.info) });
        }
        let Some((path, again)) = cycle(graph, &backward) else {
            let message = format!("a random match was not over after {limit} steps");
            return self.unfinished.map(|_| Diagnostic::warning(message).hint(&hint).into());
        };
        let earlier = match again {
            0 => "the initial state".to_owned(),
            step => format!("the state after step {step}"),
        };
        let message =
            format!("the game can go on for ever: step {} returns to {earlier}", path.steps.len());
        Some(self.along(Diagnostic::warning(message).hint(&hint), path))
    }

    /// A finding at the end of a path. A replay needs a seed, so only a path without chance has one.
    fn along(&mut self, diagnostic: Diagnostic, path: Path) -> Finding {
        let is_certain =
            std::iter::once(&path.start).chain(&path.steps).all(|s| s.draws.is_empty());
        let record = is_certain.then(|| {
            let steps = path.steps.len() as u32 + 10;
            self.runner.play(&Script::along(&path, self.effort.seed), steps).record
        });
        Finding { diagnostic, path: Some(path), seed: None, record }
    }
}

/// A path that comes back to one of its states, and the number of steps that first led there.
fn cycle(graph: &Graph, backward: &Backward<'_>) -> Option<(Path, usize)> {
    let is_finite = backward.marks(backward.finite());
    let mut state = graph.ids().find(|state| !is_finite[*state as usize])?;
    let mut path = graph.path_to(state);
    let mut seen = FxHashMap::default();
    while !seen.contains_key(&state) {
        seen.insert(state, path.steps.len());
        let onward = graph.edges(state).iter().filter(|edge| !is_finite[edge.to as usize]);
        // Lower numbers are nearer the start, so this closes the cycle early.
        let edge = onward.min_by_key(|edge| (!seen.contains_key(&edge.to), edge.to))?;
        path.steps.push(graph.step(edge).clone());
        state = edge.to;
    }
    Some((path, seen[&state]))
}
