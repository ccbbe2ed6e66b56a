//! Plays a record back and writes its chunks.

use std::ops::Range;

use agon_core::{GameInfo, Machine, Mark, Playback, Record, Seat, Trace, Update};

use super::chunk::{Chunk, LineIndex, ShownDecision, ViewFrames};
use super::{CHUNK_STEPS, PageBuilder, packed};
use crate::scene::{DrawingProblem, SceneEvent, SceneRenderer};
use crate::{Audience, is_scored};

/// A packed chunk, and what the page needs to know of its steps before it unpacks it.
#[derive(Default)]
pub struct PackedChunk {
    pub packed: String,
    pub steps: Vec<StepSummary>,
    pub problems: Vec<DrawingProblem>,
}

#[derive(Default)]
pub struct StepSummary {
    /// Empty while there are none to show.
    pub scores: Vec<i64>,
    pub events: Vec<SceneEvent>,
    pub movers: Vec<Seat>,
}

/// The number of the page's last step. A step in which the rules fail is shown too.
pub fn last_step(record: &Record) -> u32 {
    record.steps + u32::from(record.rules_failed())
}

pub fn render_chunks(page: &PageBuilder<'_>, chunks: Range<u32>) -> Vec<PackedChunk> {
    let PageBuilder { game, record, audience, .. } = *page;
    let mut machine = game.machine();
    let mut writer = ChunkWriter {
        page,
        viewers: viewers(game.info(), audience),
        // Rules that fail at the start have no state to show, only their message.
        playback: Playback::new(game, &mut *machine, record).ok(),
        renderer: SceneRenderer::new(game.info(), page.layout.clone()),
        decided: vec![0; record.seats.len()],
        chunk: Chunk::default(),
    };
    (1..chunks.start * CHUNK_STEPS).for_each(|step| drop(writer.advance(step, None)));
    let lines = LineIndex::new(&game.info().source.files);
    let pack = |chunk: u32| {
        let steps = chunk * CHUNK_STEPS..((chunk + 1) * CHUNK_STEPS).min(last_step(record) + 1);
        let steps = steps.map(|step| writer.add_step(step)).collect();
        let packed = packed(&std::mem::take(&mut writer.chunk).to_json(&lines));
        PackedChunk { packed, steps, problems: writer.renderer.builder.problems.clone() }
    };
    chunks.map(pack).collect()
}

struct ChunkWriter<'a> {
    page: &'a PageBuilder<'a>,
    viewers: Vec<Option<Seat>>,
    playback: Option<Playback<'a>>,
    renderer: SceneRenderer<'a>,
    /// Per seat, how many decisions it has made.
    decided: Vec<usize>,
    chunk: Chunk,
}

impl ChunkWriter<'_> {
    /// Makes `step`. If the rules fail in it, the machine goes back to the state before.
    fn advance(&mut self, step: u32, trace: Option<&mut Trace>) -> Vec<ShownDecision> {
        let PageBuilder { game, record, audience, .. } = *self.page;
        let Some(playback) = self.playback.as_mut().filter(|_| step > 0) else { return Vec::new() };
        let mut before = Vec::new();
        let fails = step > record.steps;
        if fails {
            playback.machine().save(&mut before);
        }
        let moved = playback.advance(trace).unwrap_or(true);
        if fails {
            playback.machine().load(&before);
        }
        let is_seen = |seat| audience.sees_all_moves(game.info()) || audience.seat() == Some(seat);
        let moves = playback.last_moves().iter().enumerate();
        let decision = |(seat, mv): (Seat, &Option<_>)| {
            let text = game.move_value((*mv)?).to_string();
            let fuel = record.seats[seat].decisions.get(self.decided[seat]).copied();
            let fuel = fuel.filter(|_| audience.sees_fuel_and_faults_of(seat));
            self.decided[seat] += 1;
            Some(ShownDecision { seat, text, fuel, marks: Vec::new() })
        };
        moves.filter(|(seat, _)| moved && is_seen(*seat)).filter_map(decision).collect()
    }

    fn add_step(&mut self, step: u32) -> StepSummary {
        let PageBuilder { game, record, audience, scores, .. } = *self.page;
        let info = game.info();
        let mut trace = Trace::new();
        let mut decisions = self.advance(step, audience.sees_all_moves(info).then_some(&mut trace));
        let mut summary = StepSummary::default();
        self.chunk.views.resize_with(self.viewers.len(), ViewFrames::default);
        match self.playback.as_mut().map(Playback::machine) {
            Some(machine) => {
                summary.events =
                    add_views(machine, &mut self.renderer, &self.viewers, &mut self.chunk);
                summary.scores = scores.points(info, machine, audience, is_scored(record, step));
            }
            None => self.chunk.views.iter_mut().for_each(|view| view.push(None, Vec::new())),
        }
        for ShownDecision { seat, marks, .. } in &mut decisions {
            summary.movers.push(*seat);
            if audience.sees_output_of(*seat) {
                let all: &[Mark] = &record.seats[*seat].marks;
                let from = &all[all.partition_point(|mark| mark.step < step)..];
                let shapes =
                    from.iter().take_while(|mark| mark.step == step).map(|mark| &mark.shape);
                *marks = self.renderer.builder.marks(*seat, shapes);
            }
        }
        if audience.seat().is_some() {
            for firing in &mut trace {
                firing.update.take_if(|update| !is_public_update(info, update));
            }
        }
        self.chunk.decisions.push(decisions);
        self.chunk.add_trace(trace);
        summary
    }
}

/// Whose views to store. Any further seats share the last one, which saves most of the work. If
/// that is the referee's, the page takes the private facts out of it.
fn viewers(info: &GameInfo, audience: Audience) -> Vec<Option<Seat>> {
    let asks_who_looks = || info.source.files.iter().any(|file| file.text.contains("viewer"));
    if audience.seat().is_some() {
        vec![audience.seat()]
    } else if info.has_secrets || info.draws && asks_who_looks() {
        [None].into_iter().chain((0..info.seats.len()).map(Some)).collect()
    } else if info.draws {
        vec![None]
    } else {
        vec![None, Some(0)]
    }
}

/// Whether an update is to what bots may read. In GDL they all are.
fn is_public_update(info: &GameInfo, update: &Update) -> bool {
    let is_public = |name: &str| info.functions.iter().any(|function| function.name == name);
    update.location().is_none_or(|location| is_public(&location.name))
}

/// Adds the machine's state to each view, and returns the events of the first.
fn add_views(
    machine: &mut dyn Machine,
    renderer: &mut SceneRenderer,
    viewers: &[Option<Seat>],
    chunk: &mut Chunk,
) -> Vec<SceneEvent> {
    let mut events = Vec::new();
    for (view, &viewer) in chunk.views.iter_mut().zip(viewers) {
        let facts = machine.facts(viewer).unwrap_or_default();
        let shapes = renderer.shapes(machine, viewer);
        let mut picture = renderer.picture(&shapes, &facts);
        if let Some(picture) = picture.as_mut().filter(|_| viewer == viewers[0]) {
            events = std::mem::take(&mut picture.events);
        }
        if viewers == [None] {
            for run in facts.chunk_by(|a, b| a.name == b.name) {
                chunk.is_public.entry(run[0].name.clone()).or_insert_with_key(|name| {
                    let seen = machine.facts(Some(0)).unwrap_or_default();
                    seen.iter().any(|fact| fact.name == *name)
                });
            }
        }
        view.push(picture, facts);
    }
    events
}
