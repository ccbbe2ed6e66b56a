//! Looks for faults in a game's rules: in every state if there are few enough, and in random play.

mod audit;
mod endless;
mod planner;
mod script;
mod view_checker;

use agon_core::{
    Diagnostic, Ending, Game, GameInfo, Language, Limits, Machine, Record, Seat, Seed, Severity,
};
use serde::Serialize;

use self::audit::{Audit, WATCHED};
use self::planner::MatchPlanner;
use self::script::{Attempt, Script, ScriptRunner};
use super::explore::{MAX_FLAWS, is_same_fault};
use super::{Flaw, Graph, Meter, Path, Size, Stopped};

/// Says what is wrong with the scene of the machine's state. Only the viewer knows.
pub type SceneCheck<'a> = &'a dyn Fn(&mut dyn Machine) -> Vec<String>;

/// How hard to look.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Of the exhaustive search.
    pub size: Size,
    /// The most random matches.
    pub matches: u32,
    /// No random match starts after this many steps in all. Shortening a replay takes as many.
    pub steps: u64,
    /// Nor does one start after this much [proof work](agon_core::WorkMeter::proof_work).
    pub work: u64,
    /// A match that is longer than this does not end.
    pub match_steps: u32,
    /// The seed of the first random match; the others count on from it.
    pub seed: Seed,
}

impl Effort {
    /// A few seconds' worth: the heavier a step of the rules, the fewer are made.
    pub fn of(game: &GameInfo) -> Effort {
        let steps = (200_000_000 / game.weight.max(1)).clamp(10_000, 1_000_000);
        let work = 200_000_000;
        Effort {
            work,
            size: Size {
                states: steps as u32 / 4,
                steps: steps as u32,
                work: work / 2,
                ..Size::DEFAULT
            },
            matches: 10_000,
            steps: steps / 2,
            match_steps: Limits::DEFAULT.steps,
            seed: Seed(0),
        }
    }
}

/// A fault or a doubt, and how to see it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The steps that lead to it.
    pub path: Option<Path>,
    /// Where the path's chance comes from, if the path does not hold its draws.
    pub seed: Option<Seed>,
    /// A short match that shows it.
    pub record: Option<Record>,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, path: None, seed: None, record: None }
    }
}

/// How a seat did in the random matches that ended with no forfeit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SeatResult {
    pub mean_score: f64,
    /// Its share of the wins. Seats that tie for first place share that win.
    pub wins: f64,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub states: usize,
    pub transitions: usize,
    /// Why the search was not exhaustive.
    pub stopped: Option<Stopped>,
    /// Whether faults kept the search from states behind them.
    pub was_blocked: bool,
    /// How many matches were played at random, and how many with care to last and to score.
    pub matches: u32,
    pub careful_matches: u32,
    /// Errors come first.
    pub findings: Vec<Finding>,
    /// Empty if no match ended, or if faults cut some short.
    pub seats: Vec<SeatResult>,
    /// The seat that wins most, if the shares differ by more than chance explains.
    pub favoured: Option<Seat>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

pub fn check(
    game: &dyn Game,
    effort: Effort,
    scene_check: SceneCheck<'_>,
    progress: impl FnMut(super::Progress),
) -> Report {
    let mut meter = Meter::new(effort.size, progress);
    let mut audit = Audit::new(game, scene_check);
    let graph = Graph::explore_with(game, &mut meter, &mut audit);
    let mut checker = RulesChecker {
        info: game.info(),
        effort,
        runner: ScriptRunner::new(game, scene_check, &mut meter),
        faults: Vec::new(),
        tally: ResultSums::default(),
        unfinished: None,
    };
    let matches = checker.play_at_random(&mut audit);
    let careful_matches = checker.play_carefully(game, &mut audit);
    let mut findings = checker.faults(&graph.flaws);
    let rules_failed = !findings.is_empty();
    findings.extend(game.look_ahead_leak().map(|leak| Finding::from(*leak)));
    findings.extend(checker.endlessness(&graph));
    // After a fault much of the game was never reached, so what did not happen proves nothing,
    // and the matches that did end are no fair sample.
    if !rules_failed {
        findings.extend(audit.conclude(graph.stopped.is_none(), &mut checker.runner));
    }
    findings.sort_by_key(|finding| finding.diagnostic.severity != Severity::Error);
    let (seats, favoured) = if rules_failed { (Vec::new(), None) } else { checker.tally.results() };
    Report {
        states: graph.states(),
        transitions: graph.transitions(),
        stopped: graph.stopped,
        was_blocked: graph.flaws.iter().any(|flaw| flaw.in_step),
        matches,
        careful_matches,
        findings,
        seats,
        favoured,
    }
}

struct RulesChecker<'a, 'm> {
    info: &'a GameInfo,
    effort: Effort,
    runner: ScriptRunner<'a, 'm>,
    /// The shortest random match for each fault.
    faults: Vec<(Diagnostic, Attempt)>,
    tally: ResultSums,
    /// The seed of a match that reached the step limit.
    unfinished: Option<Seed>,
}

impl RulesChecker<'_, '_> {
    /// Plays the random matches, and counts them.
    fn play_at_random(&mut self, audit: &mut Audit<'_>) -> u32 {
        let (mut matches, mut steps) = (0, 0);
        let Effort { matches: most, work, .. } = self.effort;
        while matches < most && steps < self.effort.steps && self.runner.work() < work {
            let seed = Seed(self.effort.seed.0.wrapping_add(matches.into()));
            let mut script = Script::random(seed);
            // ASM rules can read that a seat forfeited, so some matches try that too.
            if matches % 8 == 7 && self.info.source.language == Language::Asm {
                let mut stream = seed.stream("forfeit", 0);
                let seat = stream.below(self.info.seats.len() as u64) as Seat;
                script.forfeit = Some((seat, stream.below(steps / u64::from(matches) + 1) as u32));
            }
            let (length, record) = self.watch(&script, self.effort.match_steps, audit);
            (matches, steps) = (matches + 1, steps + length);
            match record.filter(|_| script.forfeit.is_none()) {
                Some(record) if record.ending == Ending::StepLimit => {
                    self.unfinished = Some(seed);
                    break;
                }
                Some(record) => self.tally.add(&record),
                None => {}
            }
        }
        matches
    }

    /// Plays the careful matches, and counts them. They may well put off the end for ever. Few GDL
    /// sheets have a score to steer by before the end, so only ASM rules get any.
    fn play_carefully(&mut self, game: &dyn Game, audit: &mut Audit<'_>) -> u32 {
        if self.info.source.language != Language::Asm {
            return 0;
        }
        let Effort { matches: most, steps: most_steps, match_steps, seed, .. } = self.effort;
        let (mut planner, mut matches, longest) =
            (MatchPlanner::new(game), 0, match_steps.min(WATCHED));
        // Many matches that merely last, then a few that press for points.
        for stretches in [1, 1000] {
            let (mut steps, enough) = (0, matches + most.div_ceil(16));
            planner.budget = (2 * most_steps).min(200 * u64::from(most));
            while matches < enough && steps < most_steps / 8 && planner.budget > 0 {
                let seed = Seed(seed.0.wrapping_add(matches.into()));
                let scorer = matches as usize % self.info.seats.len();
                let script = planner.plan(seed, scorer, stretches, longest as usize);
                steps += self.watch(&script, longest, audit).0;
                matches += 1;
            }
        }
        matches
    }

    /// Plays a match and keeps its fault. Returns its length, and its record if it had no fault.
    fn watch(
        &mut self,
        script: &Script,
        most: u32,
        audit: &mut Audit<'_>,
    ) -> (u64, Option<Record>) {
        let mut attempt = self.runner.play(script, most);
        let length = u64::from(attempt.record.steps).max(1);
        if let Some((step, error)) = audit.follow(&attempt) {
            attempt = self.runner.play(&attempt.script, step);
            attempt.fault = Some(error);
        }
        let Some(error) = attempt.fault.clone() else { return (length, Some(attempt.record)) };
        self.keep_shortest(*error, attempt);
        (length, None)
    }

    fn keep_shortest(&mut self, error: Diagnostic, attempt: Attempt) {
        let has_room = self.faults.len() < MAX_FLAWS;
        match self.faults.iter_mut().find(|(known, _)| is_same_fault(known, &error)) {
            Some(known) if attempt.cost() < known.1.cost() => *known = (error, attempt),
            None if has_room => self.faults.push((error, attempt)),
            _ => {}
        }
    }

    /// One finding per fault, whether the search or random play met it.
    fn faults(&mut self, flaws: &[Flaw]) -> Vec<Finding> {
        let shares = (flaws.len() + self.faults.len()).max(1) as u64;
        let (budget, work) = (self.effort.steps / shares, self.effort.work / shares);
        let mut findings = Vec::new();
        for flaw in flaws {
            match self.runner.reproduce(flaw, self.effort.seed, budget) {
                Some(attempt) => self.keep_shortest((*flaw.error).clone(), attempt),
                None if self.faults.iter().any(|(known, _)| is_same_fault(known, &flaw.error)) => {}
                None => {
                    let path = Some(flaw.path.clone());
                    findings.push(Finding { path, ..(*flaw.error).clone().into() });
                }
            }
        }
        for (error, attempt) in std::mem::take(&mut self.faults) {
            let attempt = self.runner.shorten(attempt, &error, budget, work);
            let error = attempt.fault.clone().map_or(error, |error| *error);
            findings.push(attempt.into_finding(error, self.info));
        }
        findings
    }
}

/// Sums over finished matches, per seat: points, shares of a win, and the squares of those shares.
#[derive(Default)]
struct ResultSums {
    matches: f64,
    seats: Vec<[f64; 3]>,
}

impl ResultSums {
    fn add(&mut self, record: &Record) {
        let winners = record.seats.iter().filter(|seat| seat.rank == 1).count();
        self.matches += 1.0;
        self.seats.resize(record.seats.len(), [0.0; 3]);
        for ([points, wins, squares], seat) in self.seats.iter_mut().zip(&record.seats) {
            let share = if seat.rank == 1 { 1.0 / winners as f64 } else { 0.0 };
            *points += seat.score.points as f64;
            *wins += share;
            *squares += share * share;
        }
    }

    fn results(&self) -> (Vec<SeatResult>, Option<Seat>) {
        let n = self.matches;
        let fair = 1.0 / self.seats.len() as f64;
        // Four standard errors from a fair share: chance does that to one seat in 15,000.
        let is_unfair = self.seats.iter().any(|[_, wins, squares]| {
            let variance = squares / n - 2.0 * fair * wins / n + fair * fair;
            (wins / n - fair).abs() > 4.0 * (variance.max(0.0) / n).sqrt() + 1e-9
        });
        let result =
            |[points, wins, _]: &[f64; 3]| SeatResult { mean_score: points / n, wins: wins / n };
        let results: Vec<_> = self.seats.iter().map(result).collect();
        let best = (0..results.len()).max_by(|a, b| results[*a].wins.total_cmp(&results[*b].wins));
        (results, best.filter(|_| is_unfair))
    }
}
