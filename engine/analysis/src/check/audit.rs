//! Watches states and steps go by, for what no single one of them shows.

use agon_core::{
    Agents, Chance, Diagnostic, Game, Machine, Move, Playback, RuleError, Seats, Seed, Span, Trace,
};
use rustc_hash::FxHashSet;

use super::script::{Attempt, Script, ScriptRunner};
use super::view_checker::ViewChecker;
use super::{Finding, SceneCheck};
use crate::explore::Visitor;

/// A picture costs as much as hundreds of steps, so only so many states are all inspected.
const INSPECTED: u64 = 1000;
/// After those, one state in so many is.
const SAMPLED: u64 = 251;
/// Only the first so many steps of a match are watched.
pub(super) const WATCHED: u32 = 5000;
/// An active agent that does not step for so long is probably starving. A fair schedule of the most
/// agents that a game can have keeps one waiting for 63 steps.
const LONGEST_WAIT: u32 = 100;

pub(super) struct Audit<'a> {
    game: &'a dyn Game,
    machine: Option<Box<dyn Machine>>,
    view_checker: ViewChecker<'a>,
    states: u64,
    unfired: FxHashSet<Span>,
    trace: Trace,
    /// The agents that were ever active, and those that ever fired.
    agents: Agents,
    /// Per agent, the first match in which it waited too long, and the step.
    waited: Vec<Option<(Script, u32)>>,
    /// The agents that waited too long, and did step later.
    served_late: u64,
    /// A fault that play from a guess met, with the match and the step of that guess.
    misguessed: Option<(RuleError, Script, u32)>,
}

impl Visitor for Audit<'_> {
    fn discover(&mut self, machine: &mut dyn Machine) -> Result<(), RuleError> {
        self.look(machine).map(drop)
    }

    fn step(
        &mut self,
        machine: &mut dyn Machine,
        moves: &[Move],
        chance: &mut Chance,
    ) -> Result<(), RuleError> {
        let stepped = match self.trace() {
            Some(trace) => machine.traced_step(moves, Seats::NONE, chance, trace),
            None => machine.step(moves, Seats::NONE, chance),
        };
        self.note_firings();
        stepped
    }
}

impl<'a> Audit<'a> {
    pub fn new(game: &'a dyn Game, scene_check: SceneCheck<'a>) -> Audit<'a> {
        Audit {
            game,
            machine: None,
            view_checker: ViewChecker::new(game, scene_check),
            states: 0,
            unfired: game.info().updates.iter().copied().collect(),
            trace: Trace::new(),
            agents: Agents::default(),
            waited: vec![None; game.info().agents.len()],
            served_late: 0,
            misguessed: None,
        }
    }

    /// Watches a match again. Returns a fault that playing it did not meet, and its step.
    pub fn follow(&mut self, attempt: &Attempt) -> Option<(u32, RuleError)> {
        let info = self.game.info();
        if info.agents.is_empty() {
            return None;
        }
        let mut machine = self.machine.take().unwrap_or_else(|| {
            // The search used up the states that are all inspected; matches get their own.
            self.states = 0;
            self.game.machine()
        });
        let fault = self.follow_on(&mut *machine, attempt);
        self.machine = Some(machine);
        fault
    }

    fn follow_on(
        &mut self,
        machine: &mut dyn Machine,
        attempt: &Attempt,
    ) -> Option<(u32, RuleError)> {
        let mut playback = Playback::new(self.game, machine, &attempt.record).ok()?;
        let mut waits = vec![0; self.game.info().agents.len()];
        loop {
            let step = playback.step();
            let Agents { active, firing } = match self.look(playback.machine()) {
                Ok(agents) => agents,
                Err(error) => return Some((step, error)),
            };
            if self.is_inspected() && self.misguessed.is_none() {
                let ahead =
                    self.view_checker.look_ahead(playback.machine(), Seed(self.states.into()));
                self.misguessed = ahead.err().map(|error| (error, attempt.script.clone(), step));
            }
            for (agent, wait) in waits.iter_mut().enumerate() {
                if *wait > LONGEST_WAIT {
                    self.served_late |= firing & 1 << agent;
                }
                *wait = if Seats(active & !firing).contains(agent) { *wait + 1 } else { 0 };
                if *wait > LONGEST_WAIT {
                    self.waited[agent].get_or_insert_with(|| (attempt.script.clone(), step));
                }
            }
            let advanced = playback.advance(self.trace());
            self.note_firings();
            if !advanced.ok()? || step >= WATCHED {
                return None;
            }
        }
    }

    /// The agents that starve, a guess that fails or is missing, and the updates that never fired.
    pub fn conclude(self, is_exhaustive: bool, runner: &mut ScriptRunner<'_, '_>) -> Vec<Finding> {
        let info = self.game.info();
        let mut findings = Vec::new();
        let hint = "`acting` must come round to every active agent; an agent that is meant to rest \
                    says so with `while`";
        let starved = Seats(self.agents.active & !self.agents.firing);
        for name in starved.iter().map(|agent| &info.agents[agent]) {
            let message = format!("the schedule starves {name}: it is active but never steps");
            let attempt = runner.play(&Script::random(Seed(0)), 2 * info.agents.len() as u32 + 8);
            findings.push(attempt.into_finding(Diagnostic::error(message).hint(hint), info));
        }
        for (agent, waited) in self.waited.into_iter().enumerate() {
            let Some((script, step)) = waited.filter(|_| !starved.contains(agent)) else {
                continue;
            };
            let (name, since) = (&info.agents[agent], step - LONGEST_WAIT);
            let message =
                format!("the schedule starves {name}: after step {since} it is active, but");
            let diagnostic = match Seats(self.served_late).contains(agent) {
                true => {
                    Diagnostic::warning(format!("{message} waits more than {LONGEST_WAIT} steps"))
                }
                false => Diagnostic::error(format!("{message} never steps again")),
            };
            findings.push(runner.play(&script, step).into_finding(diagnostic.hint(hint), info));
        }
        if let Some((error, script, step)) = self.misguessed {
            findings.push(runner.play(&script, step).into_finding(*error, info));
        }
        findings.extend(self.view_checker.unguessed().map(Finding::from));
        if info.has_secrets && !info.can_guess {
            let warning = Diagnostic::warning("bots cannot look ahead: secrets have no `guess`");
            findings.push(warning.hint("add `guess for viewer … end` to fill them in").into());
        }
        let mut unfired: Vec<Span> = self.unfired.into_iter().collect();
        unfired.sort_unstable();
        for span in unfired {
            let warning = Diagnostic::warning("this rule never fired").at(span);
            findings.push(Finding::from(warning.hint(match is_exhaustive {
                true => "no state of the game fires it with these parameters",
                false => "it may need better play than random, or other parameters",
            })));
        }
        findings
    }

    /// Looks at a state, and returns its agents. A terminal state has none.
    fn look(&mut self, machine: &mut dyn Machine) -> Result<Agents, RuleError> {
        self.states += 1;
        if self.is_inspected() {
            self.view_checker.inspect(machine)?;
        }
        let agents = if machine.is_terminal() { Agents::default() } else { machine.agents()? };
        self.agents.active |= agents.active;
        self.agents.firing |= agents.firing;
        Ok(agents)
    }

    fn is_inspected(&self) -> bool {
        self.states <= INSPECTED || self.states.is_multiple_of(SAMPLED)
    }

    /// Where the next step's firings go. Tracing is slow, and stops when every update has fired.
    fn trace(&mut self) -> Option<&mut Trace> {
        (!self.unfired.is_empty()).then_some(&mut self.trace)
    }

    fn note_firings(&mut self) {
        for firing in self.trace.drain(..) {
            self.unfired.remove(&firing.span);
        }
    }
}
