//! Plays matches from a script through the real referee, so that what they show is a true replay.

use std::cell::RefCell;

use agon_core::{
    Bot, Diagnostic, Entrant, FaultKind, Game, GameInfo, Limits, Machine, Match, Move, Record,
    RuleError, Seat, Seed, Stop, Turn,
};

use super::view_checker::ViewChecker;
use super::{Finding, SceneCheck};
use crate::explore::is_same_fault;
use crate::{Flaw, Meter, Path, Step};

/// What the seats are to do. Each makes its moves in order, and plays at random where one is not
/// legal or none is left, so a script with steps cut out is still a script.
#[derive(Clone, Debug)]
pub(super) struct Script {
    pub seed: Seed,
    pub steps: Vec<Vec<(Seat, Move)>>,
    /// A seat that forfeits at its first chance from this step on. Step 0 is the start.
    pub forfeit: Option<(Seat, u32)>,
}

impl Script {
    pub fn random(seed: Seed) -> Script {
        Script { seed, steps: Vec::new(), forfeit: None }
    }

    pub fn along(path: &Path, seed: Seed) -> Script {
        let moves_made = |step: &Step| {
            step.moves.iter().enumerate().filter_map(|(seat, mv)| Some((seat, (*mv)?))).collect()
        };
        Script { steps: path.steps.iter().map(moves_made).collect(), ..Script::random(seed) }
    }

    fn without(&self, first: usize, count: usize) -> Script {
        let mut script = self.clone();
        script.steps.drain(first..first + count);
        if let Some((_, step)) = &mut script.forfeit {
            *step -= (*step as usize).saturating_sub(first + 1).min(count) as u32;
        }
        script
    }

    /// The ways to cut steps out. Seats keep their own moves, or take over those that move up.
    fn cuts(&self, first: usize, count: usize) -> Vec<Script> {
        let kept = self.without(first, count);
        let mut handed_on = kept.clone();
        for (step, before) in handed_on.steps.iter_mut().zip(&self.steps) {
            step.iter_mut().zip(before).for_each(|(made, before)| made.0 = before.0);
        }
        if handed_on.steps == kept.steps { vec![kept] } else { vec![kept, handed_on] }
    }
}

/// A match that was played.
pub(super) struct Attempt {
    /// The moves that were really made, those of a step that failed included.
    pub script: Script,
    pub record: Record,
    pub fault: Option<RuleError>,
}

impl Attempt {
    /// Less is easier to follow.
    pub fn cost(&self) -> (bool, usize) {
        (self.script.forfeit.is_some(), self.script.steps.len())
    }

    pub fn into_finding(self, mut diagnostic: Diagnostic, info: &GameInfo) -> Finding {
        let Attempt { script, record, .. } = self;
        if let Some((seat, _)) = script.forfeit {
            diagnostic =
                diagnostic.hint(format!("this was after {} had forfeited", info.seats[seat]));
        }
        let step = |moves_made: &Vec<(Seat, Move)>| {
            let mut moves = vec![None; info.seats.len()];
            moves_made.iter().for_each(|(seat, mv)| moves[*seat] = Some(*mv));
            Step { moves, draws: Vec::new() }
        };
        let path = Path { start: Step::default(), steps: script.steps.iter().map(step).collect() };
        Finding {
            diagnostic,
            path: script.forfeit.is_none().then_some(path),
            seed: info.has_chance.then_some(script.seed),
            record: Some(record),
        }
    }
}

struct ScriptedBot<'a> {
    moves: std::vec::IntoIter<Move>,
    forfeit: Option<u32>,
    /// The moves of the current step, from all seats.
    made: &'a RefCell<Vec<(Seat, Move)>>,
}

impl ScriptedBot<'_> {
    fn stay(&self, turn: &Turn<'_>) -> Result<(), Stop> {
        if self.forfeit.is_none_or(|step| turn.step() < step) {
            return Ok(());
        }
        let message = "this seat forfeits on purpose, to try the rules for it";
        Err(Stop { fatal: true, ..Stop::new(FaultKind::Error, None, message) })
    }
}

impl Bot for ScriptedBot<'_> {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.stay(turn)
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let cued = self.moves.next().filter(|mv| turn.propose(*mv));
        let mv = cued.or_else(|| turn.random_move().filter(|mv| turn.propose(*mv)));
        self.made.borrow_mut().extend(mv.map(|mv| (turn.seat(), mv)));
        self.stay(turn)
    }
}

pub(super) struct ScriptRunner<'a, 'm> {
    game: &'a dyn Game,
    machine: Box<dyn Machine>,
    view_checker: ViewChecker<'a>,
    meter: &'a mut Meter<'m>,
}

impl<'a, 'm> ScriptRunner<'a, 'm> {
    pub fn new(game: &'a dyn Game, scene_check: SceneCheck<'a>, meter: &'a mut Meter<'m>) -> Self {
        ScriptRunner {
            game,
            machine: game.machine(),
            view_checker: ViewChecker::new(game, scene_check),
            meter,
        }
    }

    pub fn work(&self) -> u64 {
        self.machine.proof_work()
    }

    /// Plays the script for at most `steps` steps.
    pub fn play(&mut self, script: &Script, steps: u32) -> Attempt {
        let info = self.game.info();
        let made = RefCell::new(Vec::new());
        let entrant = |seat: Seat| {
            let own = script.steps.iter().flatten().filter(|made| made.0 == seat);
            let scripted_bot = ScriptedBot {
                moves: own.map(|made| made.1).collect::<Vec<_>>().into_iter(),
                forfeit: script
                    .forfeit
                    .filter(|forfeit| forfeit.0 == seat)
                    .map(|forfeit| forfeit.1),
                made: &made,
            };
            Entrant { name: "check".to_owned(), bot: Box::new(scripted_bot) }
        };
        let entrants = (0..info.seats.len()).map(entrant).collect();
        let limits = Limits { steps, ..Limits::of(info) };
        let mut played = Match::new(self.game, &mut *self.machine, entrants, script.seed, limits);
        let mut steps = Vec::new();
        while let Some(acting) = played.machine().map(|machine| machine.acting()) {
            if !played.advance() {
                break;
            }
            self.meter.tick();
            let moves_made = made.take();
            // A seat that has forfeited makes no move, and one without a legal move cannot.
            let was_tried = played.failure().is_none() || moves_made.len() == acting.len();
            steps.extend((was_tried || script.forfeit.is_some()).then_some(moves_made));
        }
        let mut fault = played.failure().cloned();
        if let Some(machine) = played.machine().filter(|machine| machine.is_terminal()) {
            fault = machine.scores().err();
        }
        let record = played.finish();
        let forfeit = script.forfeit.filter(|(seat, _)| record.seats[*seat].forfeit.is_some());
        Attempt { script: Script { steps, forfeit, ..Script::random(script.seed) }, record, fault }
    }

    /// The match, if it meets `error` within `steps` steps or in the state that they reach.
    fn fails(&mut self, script: &Script, steps: usize, error: &Diagnostic) -> Option<Attempt> {
        let mut attempt = self.play(script, steps as u32);
        attempt.fault =
            attempt.fault.or_else(|| self.view_checker.inspect(&mut *self.machine).err());
        if attempt.fault.is_none() {
            // The referee finds that a seat has no move only when it asks for one.
            let longer = self.play(&attempt.script, steps as u32 + 1);
            attempt = Some(longer).filter(|longer| longer.script.steps.len() <= steps)?;
        }
        attempt.fault.as_ref().is_some_and(|fault| is_same_fault(fault, error)).then_some(attempt)
    }

    /// A match along the flaw's path that meets it. With chance, that takes a lucky seed.
    pub fn reproduce(&mut self, flaw: &Flaw, first: Seed, budget: u64) -> Option<Attempt> {
        let steps = flaw.path.steps.len();
        let seeds = if self.game.info().has_chance { budget / (steps as u64 + 16) + 1 } else { 1 };
        (0..seeds).find_map(|index| {
            let script = Script::along(&flaw.path, Seed(first.0.wrapping_add(index.into())));
            self.fails(&script, steps, &flaw.error)
        })
    }

    /// Cuts runs of steps out of a failing match for as long as it still fails, within a budget
    /// of steps and of work.
    pub fn shorten(
        &mut self,
        mut best: Attempt,
        error: &Diagnostic,
        mut budget: u64,
        work: u64,
    ) -> Attempt {
        let enough = self.work().saturating_add(work);
        let mut count = best.script.steps.len() / 2;
        while count > 0 && budget > 0 {
            let mut first = 0;
            while first + count <= best.script.steps.len() && budget > 0 && self.work() < enough {
                let shorter = best.script.cuts(first, count).iter().find_map(|script| {
                    budget = budget.saturating_sub(2 * script.steps.len() as u64 + 16);
                    self.fails(script, script.steps.len(), error)
                });
                match shorter {
                    Some(shorter) => best = shorter,
                    None => first += count.div_ceil(4),
                }
            }
            // A whole round can often go where half of one cannot, so small runs are all tried.
            count = if count > 16 { (count / 2).max(16) } else { count - 1 };
        }
        best
    }
}
