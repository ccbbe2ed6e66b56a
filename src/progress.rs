//! Tells on standard error how far a tournament's matches have come.

use agon_tournament::knockout::KnockoutProgress;
use agon_tournament::ladder::LadderProgress;
use agon_tournament::{Estimate, EstimateBasis, Plan, Progress, percent};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::table::{counted, grouped, one_line};

/// Its bar is cleared when it is dropped.
#[derive(Default)]
pub struct MatchProgress {
    bar: Option<ProgressBar>,
    is_grading: bool,
    /// In a course, the assignment that is being played.
    assignment: Option<String>,
}

impl MatchProgress {
    pub fn about(&mut self, assignment: &str) {
        *self =
            MatchProgress { assignment: Some(assignment.to_owned()), ..MatchProgress::default() };
    }

    pub fn say(&self, text: &str) {
        let start = self.assignment.as_ref().map_or(String::new(), |name| format!("{name}: "));
        let say = || eprintln!("{start}{text}");
        self.bar.as_ref().map_or_else(say, |bar| bar.suspend(say));
    }

    pub fn standings(&mut self, plan: &Plan, progress: Progress) {
        match progress {
            Progress::Starting { to_play, stored } => {
                (self.bar, self.is_grading) = (None, false);
                if to_play > 0 || self.assignment.is_none() {
                    self.say(&announcement(plan, to_play, stored));
                }
                self.start(to_play, "{eta} left");
            }
            Progress::Played => self.bar.iter().for_each(|bar| bar.inc(1)),
            Progress::Estimate(estimate) => self.say(&forecast_with_advice(plan, &estimate)),
        }
    }

    /// How many grading matches there are shows only batch by batch.
    pub fn grading(&mut self, plan: &Plan, progress: LadderProgress) {
        if !std::mem::replace(&mut self.is_grading, true) {
            self.bar = None;
            let rungs = plan.ladder.iter().flat_map(|ladder| &ladder.rungs);
            let names = one_line(&agon_core::listed(rungs.map(|rung| &rung.name), 8));
            let way_out = match self.assignment {
                Some(_) => "",
                None => " With --standings-only, nobody is graded.",
            };
            self.say(&format!(
                "Grading against {names}, until each grade is certain to a few points.{way_out}"
            ));
            self.start(0, "{msg}, {eta} or more left");
        }
        let Some(bar) = &self.bar else { return };
        match progress {
            LadderProgress::Batch { matches, bots } => {
                bar.inc_length(matches);
                bar.set_message(format!("{} to grade", counted(bots as u64, "bot", "bots")));
            }
            LadderProgress::Played => bar.inc(1),
            LadderProgress::Estimate(estimate) => self.say(&forecast(&estimate)),
        }
    }

    pub fn knockout(&mut self, progress: KnockoutProgress) {
        self.bar = None;
        self.say(&match progress {
            KnockoutProgress::Starting { bots } => format!("A knockout of {bots} bots, 2 a match."),
            KnockoutProgress::Estimate(estimate) => forecast(&estimate),
        });
    }

    fn start(&mut self, matches: u64, end: &str) {
        let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} matches, {end}");
        let style = ProgressStyle::with_template(&template).expect("its keys are indicatif's");
        let bar = ProgressBar::new(matches).with_style(style);
        self.bar = Some(bar.with_finish(ProgressFinish::AndClear));
    }
}

fn announcement(plan: &Plan, to_play: u64, stored: u64) -> String {
    let opening = match plan.opening {
        0 => String::new(),
        steps => format!(", openings of {}", counted(steps.into(), "step", "steps")),
    };
    let stored =
        if stored > 0 { format!(", {} already stored", grouped(stored)) } else { String::new() };
    format!(
        "{} with {}, {} a match: {}, {}{opening}, seed {}.\n{} to play{stored}.",
        one_line(plan.source.name()),
        counted(plan.bots.len() as u64, "bot", "bots"),
        plan.seats,
        plan.format,
        counted(plan.rounds.into(), "round", "rounds"),
        plan.seed,
        counted(to_play, "match", "matches"),
    )
}

pub fn forecast(estimate: &Estimate) -> String {
    let time = HumanDuration(estimate.remaining);
    let own = match estimate.basis {
        EstimateBasis::Sample => format!("This will take about {time} more."),
        EstimateBasis::FirstMatches(waited) => format!(
            "No match has ended after {}. If all are as slow, this will take at least {time} more.",
            HumanDuration(waited)
        ),
        EstimateBasis::KnownMatches => format!(
            "At least {} to go, or {time} at this speed. Their results may call for more.",
            counted(estimate.matches, "match", "matches")
        ),
    };
    let Some((matches, time)) = estimate.grading else { return own };
    format!(
        "{own} Then come at least {}, or {} at the same speed, and often several times as many.",
        counted(matches, "grading match", "grading matches"),
        HumanDuration(time)
    )
}

fn forecast_with_advice(plan: &Plan, estimate: &Estimate) -> String {
    let share = |(bot, share): &(usize, f64)| {
        format!("{} {}%", one_line(&plan.bots[*bot].name), percent(*share))
    };
    let costliest = match Vec::from_iter(estimate.costliest.iter().map(share)).join(", ") {
        shares if shares.is_empty() => shares,
        shares => format!(" The bots that think the longest: {shares}."),
    };
    format!(
        "{}{costliest}\nFewer --rounds, less --fuel or a --match-fuel would shorten it. If you stop \
         it, the same command goes on from there.",
        forecast(estimate)
    )
}
