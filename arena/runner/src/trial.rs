//! Plays a bot in a few matches, to find what it would be faulted for.

use std::sync::Arc;

use agon_core::{Ending, Fault, FaultKind, Game, Record, Seat, Seed};

use crate::bots::NamedBot;
use crate::play::{MatchJob, RunError, Runner, Setup, rerun};

#[derive(Debug, Default)]
pub struct Trial {
    pub matches: u32,
    /// Matches in which it ranked first, alone or not.
    pub wins: u32,
    pub forfeits: u32,
    pub decisions: u64,
    pub peak_fuel: u64,
    /// The first fault of each kind at each place, and how often that came.
    pub faults: Vec<(Fault, u32)>,
    /// It had decisions to make, and set a move in none.
    pub never_moves: bool,
    /// What is wrong with its marks, in the first match where anything is.
    pub bad_marks: Vec<String>,
    /// The first match with a fault of the bot, or the one in which the rules failed.
    pub evidence: Option<Record>,
    /// The message, if the rules failed, which ends the trial.
    pub rule_fault: Option<String>,
}

impl Trial {
    /// Plays `bot` against `opponents`, one for each other seat. It takes the seats in turn, and
    /// the seeds count on from `seed`.
    pub fn run(
        game: &Arc<dyn Game>,
        setup: Setup,
        bot: &NamedBot,
        opponents: &[NamedBot],
        matches: u32,
        seed: Seed,
        mut played: impl FnMut(),
    ) -> Result<Trial, RunError> {
        let mut runner = Runner::new(game.clone(), setup);
        let (mut trial, mut has_moved) = (Trial::default(), false);
        for index in 0..matches {
            let seat = index as usize % (opponents.len() + 1);
            let mut bots = opponents.to_vec();
            bots.insert(seat, bot.clone());
            crate::bots::name_apart(&mut bots);
            let record =
                runner.play(MatchJob::new(Seed(seed.0.wrapping_add(index.into())), bots))?;
            played();
            let own = &record.seats[seat];
            // More matches would only repeat these, and a stall takes seconds each time.
            let is_hopeless = own.forfeit == Some(0) || own.stalled;
            if !has_moved && !is_hopeless && own.faults.is_empty() {
                // A record has the moves that were played, not who chose them.
                let chose = |until| -> Result<bool, RunError> {
                    let choices = rerun(game, setup, &record, seat, bot.clone(), until)?.choices;
                    Ok(choices.iter().any(|choice| choice.chosen.is_some()))
                };
                has_moved = chose(2 * record.seats.len() as u32)? || chose(record.steps)?;
            }
            if trial.bad_marks.is_empty() && !own.marks.is_empty() {
                trial.bad_marks = agon_viewer::mark_problems(&**game, &record, seat);
            }
            trial.add(record, seat);
            if is_hopeless || trial.rule_fault.is_some() {
                break;
            }
        }
        trial.never_moves = !has_moved && trial.decisions > 0 && trial.faults.is_empty();
        Ok(trial)
    }

    pub fn passed(&self) -> bool {
        self.faults.is_empty() && !self.never_moves && self.rule_fault.is_none()
    }

    pub fn loaded(&self) -> bool {
        self.faults.iter().all(|(fault, _)| fault.kind != FaultKind::Load)
    }

    fn add(&mut self, record: Record, seat: Seat) {
        let own = &record.seats[seat];
        self.matches += 1;
        self.wins += u32::from(own.rank == 1);
        self.forfeits += u32::from(own.forfeit.is_some());
        self.decisions += own.decisions.len() as u64;
        self.peak_fuel = own.decisions.iter().copied().fold(self.peak_fuel, u64::max);
        for fault in &own.faults {
            let is_same = |known: &Fault| (known.kind, &known.place) == (fault.kind, &fault.place);
            match self.faults.iter_mut().find(|(known, _)| is_same(known)) {
                Some((_, count)) => *count += 1,
                None => self.faults.push((fault.clone(), 1)),
            }
        }
        if let Ending::RuleFault(message) = &record.ending {
            self.rule_fault = Some(message.clone());
            self.evidence = Some(record);
        } else if !own.faults.is_empty() {
            self.evidence.get_or_insert(record);
        }
    }
}
