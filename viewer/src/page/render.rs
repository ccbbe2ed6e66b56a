//! Plays a record back and writes its chunks.

use std::ops::Range;

use agon_core::{Game, GameInfo, Machine, Mark, Playback, Record, Seat, Trace};

use super::chunk::{Chunk, Decision, Lines, View};
use super::{Audience, CHUNK_STEPS, packed};
use crate::scene::{BoardLayout, SceneEvent, SceneRenderer};

/// A packed chunk, and what the page needs to know of its steps before it unpacks it.
#[derive(Default)]
pub struct PackedChunk {
    pub packed: String,
    pub moments: Vec<StepSummary>,
    pub problems: Vec<String>,
}

#[derive(Default)]
pub struct StepSummary {
    /// Empty while the rules give none.
    pub scores: Vec<i64>,
    pub events: Vec<SceneEvent>,
    pub movers: Vec<Seat>,
}

/// The number of the page's last step. A step in which the rules fail is shown too.
pub fn last_step(record: &Record) -> u32 {
    record.steps + u32::from(record.rules_failed())
}

/// These chunks of a verified record.
pub fn render_chunks(
    game: &dyn Game,
    record: &Record,
    layout: &BoardLayout,
    audience: Audience,
    chunks: Range<u32>,
) -> Vec<PackedChunk> {
    let mut machine = game.machine();
    let mut camera = Camera {
        game,
        record,
        audience,
        difference: Difference::of(game.info()),
        // Rules that fail at the start have no state to show, only their message.
        playback: Playback::new(game, &mut *machine, record).ok(),
        renderer: SceneRenderer::new(game.info(), layout.clone()),
        decided: vec![0; record.seats.len()],
        chunk: Chunk::default(),
    };
    (1..chunks.start * CHUNK_STEPS).for_each(|step| drop(camera.advance(step, None)));
    let lines = Lines::new(&game.info().source.files);
    let pack = |chunk: u32| {
        let steps = chunk * CHUNK_STEPS..((chunk + 1) * CHUNK_STEPS).min(last_step(record) + 1);
        let moments = steps.map(|step| camera.shoot(step)).collect();
        let packed = packed(&std::mem::take(&mut camera.chunk).to_json(&lines));
        PackedChunk { packed, moments, problems: camera.renderer.builder.problems.clone() }
    };
    chunks.map(pack).collect()
}

struct Camera<'a> {
    game: &'a dyn Game,
    record: &'a Record,
    audience: Audience,
    difference: Difference,
    playback: Option<Playback<'a>>,
    renderer: SceneRenderer<'a>,
    /// Per seat, how many decisions it has made.
    decided: Vec<usize>,
    chunk: Chunk,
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

    fn shoot(&mut self, step: u32) -> StepSummary {
        let mut trace = Trace::new();
        let mut decisions = self.advance(step, Some(&mut trace));
        let mut moment = StepSummary::default();
        self.chunk.views.resize_with(1 + self.record.seats.len(), View::default);
        match self.playback.as_mut().map(Playback::machine) {
            Some(machine) => {
                moment.events =
                    shoot_views(machine, &mut self.renderer, self.difference, &mut self.chunk);
                let scores = machine.scores().unwrap_or_default();
                moment.scores = scores.iter().map(|score| score.points).collect();
            }
            None => {
                let View { settings, figures, facts } = &mut self.chunk.views[0];
                settings.push(Vec::new());
                figures.push(Vec::new());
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
                *marks = self.renderer.builder.marks(*seat, shapes);
            }
        }
        self.chunk.decisions.push(decisions);
        self.chunk.add_trace(trace);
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
    renderer: &mut SceneRenderer,
    difference: Difference,
    chunk: &mut Chunk,
) -> Vec<SceneEvent> {
    let distinct = match difference {
        Difference::PrivateFacts => 1,
        Difference::Picture => 2,
        Difference::BySeat => chunk.views.len(),
    };
    let mut events = Vec::new();
    for (index, view) in chunk.views.iter_mut().enumerate().take(distinct) {
        let viewer = index.checked_sub(1);
        let facts = machine.facts(viewer).unwrap_or_default();
        let shapes = renderer.shapes(machine, viewer);
        let (mut settings, mut figures) = (Vec::new(), Vec::new());
        if let Some(picture) = renderer.picture(&shapes, &facts) {
            (settings, figures) = (vec![picture.settings], picture.figures);
            events.extend(picture.events.into_iter().filter(|_| viewer.is_none()));
        }
        if difference == Difference::PrivateFacts {
            for run in facts.chunk_by(|a, b| a.name == b.name) {
                chunk.is_public.entry(run[0].name.clone()).or_insert_with_key(|name| {
                    let seen = machine.facts(Some(0)).unwrap_or_default();
                    seen.iter().any(|fact| fact.name == *name)
                });
            }
        }
        view.settings.push(settings);
        view.figures.push(figures);
        view.facts.push(facts);
    }
    events
}
