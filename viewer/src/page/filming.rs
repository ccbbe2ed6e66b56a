//! Plays a record back and writes its reels.

use std::ops::Range;

use agon_core::{Game, GameInfo, Machine, Mark, Playback, Record, Seat, Trace};

use super::reel::{Decision, Lines, Reel, View};
use super::{Audience, REEL_STEPS, packed};
use crate::scene::{Event, Layout, Studio};

/// A packed reel, and what the page needs to know of its steps before it unpacks it.
#[derive(Default)]
pub struct Footage {
    pub packed: String,
    pub moments: Vec<Moment>,
    pub problems: Vec<String>,
}

#[derive(Default)]
pub struct Moment {
    /// Empty while the rules give none.
    pub scores: Vec<i64>,
    pub events: Vec<Event>,
    pub movers: Vec<Seat>,
}

/// The number of the page's last step. A step in which the rules fail is shown too.
pub fn last_step(record: &Record) -> u32 {
    record.steps + u32::from(record.rules_failed())
}

/// These reels of a verified record.
pub fn film_reels(
    game: &dyn Game,
    record: &Record,
    layout: &Layout,
    audience: Audience,
    reels: Range<u32>,
) -> Vec<Footage> {
    let mut machine = game.machine();
    let mut camera = Camera {
        game,
        record,
        audience,
        difference: Difference::of(game.info()),
        // Rules that fail at the start have no state to show, only their message.
        playback: Playback::new(game, &mut *machine, record).ok(),
        studio: Studio::new(game.info(), layout.clone()),
        decided: vec![0; record.seats.len()],
        reel: Reel::default(),
    };
    (1..reels.start * REEL_STEPS).for_each(|step| drop(camera.advance(step, None)));
    let lines = Lines::new(&game.info().source.files);
    let footage = |reel: u32| {
        let steps = reel * REEL_STEPS..((reel + 1) * REEL_STEPS).min(last_step(record) + 1);
        let moments = steps.map(|step| camera.shoot(step)).collect();
        let packed = packed(&std::mem::take(&mut camera.reel).to_json(&lines));
        Footage { packed, moments, problems: camera.studio.artist.problems.clone() }
    };
    reels.map(footage).collect()
}

struct Camera<'a> {
    game: &'a dyn Game,
    record: &'a Record,
    audience: Audience,
    difference: Difference,
    playback: Option<Playback<'a>>,
    studio: Studio<'a>,
    /// Per seat, how many decisions it has made.
    decided: Vec<usize>,
    reel: Reel,
}

impl Camera<'_> {
    /// Makes `step`. If the rules fail in it, the machine goes back to the state before.
    fn advance(&mut self, step: u32, trace: Option<&mut Trace>) -> Vec<Decision> {
        let Some(playback) = self.playback.as_mut().filter(|_| step > 0) else { return Vec::new() };
        let mut before = Vec::new();
        let fails = step > self.record.steps;
        if fails {
            playback.machine().save(&mut before);
        }
        let moved = playback.advance(trace).unwrap_or(true);
        if fails {
            playback.machine().load(&before);
        }
        let moves = playback.last_moves().iter().enumerate().filter(|_| moved);
        let decision = |(seat, mv): (Seat, &Option<_>)| {
            let text = self.game.move_value((*mv)?).to_string();
            let fuel = self.record.seats[seat].decisions.get(self.decided[seat]).copied();
            self.decided[seat] += 1;
            Some(Decision { seat, text, fuel, marks: Vec::new() })
        };
        moves.filter_map(decision).collect()
    }

    fn shoot(&mut self, step: u32) -> Moment {
        let mut trace = Trace::new();
        let mut decisions = self.advance(step, Some(&mut trace));
        let mut moment = Moment::default();
        self.reel.views.resize_with(1 + self.record.seats.len(), View::default);
        match self.playback.as_mut().map(Playback::machine) {
            Some(machine) => {
                moment.events =
                    shoot_views(machine, &mut self.studio, self.difference, &mut self.reel);
                let scores = machine.scores().unwrap_or_default();
                moment.scores = scores.iter().map(|score| score.points).collect();
            }
            None => {
                let View { stages, items, facts } = &mut self.reel.views[0];
                stages.push(Vec::new());
                items.push(Vec::new());
                facts.push(Vec::new());
            }
        }
        for Decision { seat, marks, .. } in &mut decisions {
            moment.movers.push(*seat);
            if self.audience.reads(*seat) {
                let all: &[Mark] = &self.record.seats[*seat].marks;
                let from = &all[all.partition_point(|mark| mark.step < step)..];
                let shapes =
                    from.iter().take_while(|mark| mark.step == step).map(|mark| &mark.shape);
                *marks = self.studio.artist.marks(*seat, shapes);
            }
        }
        self.reel.decisions.push(decisions);
        self.reel.add_trace(trace);
        moment
    }
}

/// How the seats' views differ from the referee's. Leaving out the rest saves most of the work.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Difference {
    /// They lack the private facts, and have the same picture.
    PrivateFacts,
    /// They have another picture too, but all the same one.
    Picture,
    /// Each seat may have its own.
    BySeat,
}

impl Difference {
    fn of(info: &GameInfo) -> Difference {
        let asks_who_looks = || info.source.files.iter().any(|file| file.text.contains("viewer"));
        if info.has_secrets || info.draws && asks_who_looks() {
            Difference::BySeat
        } else if info.draws {
            Difference::PrivateFacts
        } else {
            Difference::Picture
        }
    }
}

/// Adds the machine's state to each view that differs from the one before, and returns its events.
fn shoot_views(
    machine: &mut dyn Machine,
    studio: &mut Studio,
    difference: Difference,
    reel: &mut Reel,
) -> Vec<Event> {
    let distinct = match difference {
        Difference::PrivateFacts => 1,
        Difference::Picture => 2,
        Difference::BySeat => reel.views.len(),
    };
    let mut events = Vec::new();
    for (index, view) in reel.views.iter_mut().enumerate().take(distinct) {
        let viewer = index.checked_sub(1);
        let facts = machine.facts(viewer).unwrap_or_default();
        let shapes = studio.shapes(machine, viewer);
        let (mut stages, mut items) = (Vec::new(), Vec::new());
        if let Some(picture) = studio.picture(&shapes, &facts) {
            (stages, items) = (vec![picture.stage], picture.items);
            events.extend(picture.events.into_iter().filter(|_| viewer.is_none()));
        }
        if difference == Difference::PrivateFacts {
            for run in facts.chunk_by(|a, b| a.name == b.name) {
                reel.is_public.entry(run[0].name.clone()).or_insert_with_key(|name| {
                    let seen = machine.facts(Some(0)).unwrap_or_default();
                    seen.iter().any(|fact| fact.name == *name)
                });
            }
        }
        view.stages.push(stages);
        view.items.push(items);
        view.facts.push(facts);
    }
    events
}
