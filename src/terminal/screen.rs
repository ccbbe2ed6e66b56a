//! Lays a state out: the board, the seats and what their bots said, and a footer.

use std::io::{self, Write};
use std::time::Duration;

use agon_core::{Fact, Machine, Record, Seat};
use agon_viewer::scene::{Colour, Picture, SceneRenderer, flatten};
use rustc_hash::FxHashSet;

use super::raster::{Raster, Row, printed, row};

pub const DIM: Option<Colour> = Some(Colour::hex(0x8b94a7));
pub const BRIGHT: Option<Colour> = Some(Colour::hex(0xe8a013));
const BAD: Option<Colour> = Some(Colour::hex(0xf5524f));
const PANEL_COLUMNS: usize = 30;

/// The size to lay out for where there is no terminal.
pub const PRINT_SIZE: [usize; 2] = [100, 60];

pub struct Screen<'a> {
    pub renderer: SceneRenderer<'a>,
    picture: Option<Picture>,
    facts: Vec<Fact>,
    earlier_facts: Vec<Fact>,
    panel: Vec<Row>,
}

impl<'a> Screen<'a> {
    pub fn new(renderer: SceneRenderer<'a>) -> Screen<'a> {
        let (facts, earlier_facts) = Default::default();
        Screen { renderer, picture: None, facts, earlier_facts, panel: Vec::new() }
    }

    /// How long a step stays on the screen at normal speed.
    pub fn step_time(&self) -> Duration {
        match self.picture.as_ref().map(|picture| (picture.settings.speed, picture.settings.pace)) {
            Some((Some(speed), _)) => Duration::from_secs(1) / speed,
            Some((None, pace @ 2..)) => Duration::from_millis(120) / pace,
            _ => Duration::from_millis(300),
        }
    }

    /// Takes in the machine's state, which is that of `record` after `step`.
    pub fn look(
        &mut self,
        machine: &mut dyn Machine,
        viewer: Option<Seat>,
        record: &Record,
        step: u32,
    ) {
        let facts = machine.facts(viewer).unwrap_or_default();
        self.earlier_facts = std::mem::replace(&mut self.facts, facts);
        if step == 0 {
            self.earlier_facts.clone_from(&self.facts);
        }
        let shapes = self.renderer.shapes(machine, viewer);
        self.picture = self.renderer.picture(&shapes, &self.facts);

        let info = self.renderer.info;
        let is_open = agon_viewer::sees_all(info, machine, viewer);
        let scores = machine.scores().ok().filter(|_| is_open).unwrap_or_default();
        let view = viewer.map(|seat| format!(", as {} sees it", info.seats[seat]));
        let title = format!("{}, step {step}{}", info.name(), view.unwrap_or_default());
        self.panel = vec![row(&title, None), Row::new()];
        for (seat, (name, style)) in self.renderer.builder.seats.iter().enumerate() {
            let own = &record.seats[seat];
            let score = scores.get(seat).map(|score| format!(": {}", score.points));
            let text = format!(" {name} ({}){}", own.bot, score.unwrap_or_default());
            self.panel
                .push([row(&style.symbol.glyph(), Some(style.colour)), row(&text, None)].concat());
            if !is_open && viewer != Some(seat) {
                continue;
            }
            if let Some(fault) = own.faults.iter().rfind(|fault| fault.step <= step) {
                self.panel
                    .push(row(&format!("  {}: {} fault: {fault}", fault.step, fault.kind), BAD));
            }
            if let Some(line) = own.log.iter().rfind(|line| line.step <= step) {
                self.panel.push(row(&format!("  {}: {}", line.step, line.text), DIM));
            }
        }
        self.panel.push(Row::new());
        self.panel.extend(self.picture.iter().map(|picture| row(&picture.settings.caption, None)));
        self.panel.extend(self.renderer.builder.problems.iter().map(|problem| row(problem, BAD)));
    }

    /// The rows of a screen of this size, with a cursor on a position of the rules.
    pub fn rows(
        &self,
        [columns, height]: [usize; 2],
        cursor: Option<[i64; 2]>,
        footer: &[Row],
    ) -> Vec<Row> {
        let height = height.saturating_sub(footer.len()).max(1);
        let room = columns.saturating_sub(PANEL_COLUMNS).max(columns / 2);
        let board = match &self.picture {
            Some(picture) if picture.settings.solid => {
                let view = |title, tilt| {
                    let raster = Raster::new(&flatten(picture, 0, tilt), room / 2, height - 1);
                    [vec![row(title, DIM)], raster.rows].concat()
                };
                beside(view("from above", 90), &view("from the south", 0))
            }
            Some(picture) => {
                let mut raster = Raster::new(picture, room, height);
                if let Some(position) = cursor {
                    let point = self.renderer.builder.place(position);
                    raster.write(point, "[]", picture.settings.fill.ink());
                }
                raster.rows
            }
            None => self.table(room, height),
        };
        let mut rows = beside(board, &self.panel);
        rows.truncate(height);
        rows.extend_from_slice(footer);
        rows
    }

    /// The facts, with new ones marked and, if not all fit, first.
    fn table(&self, columns: usize, height: usize) -> Vec<Row> {
        let earlier = FxHashSet::from_iter(&self.earlier_facts);
        let mut facts: Vec<_> = self.facts.iter().map(|f| (earlier.contains(f), f)).collect();
        if facts.len() > height {
            facts.sort_by_key(|(is_old, _)| *is_old);
        }
        let line = |(is_old, fact): &(bool, &Fact)| {
            let (sign, ink) = if *is_old { (' ', None) } else { ('+', BRIGHT) };
            row(&format!("{sign} {fact}"), ink).into_iter().take(columns).collect()
        };
        let mut rows: Vec<Row> = facts.iter().take(height).map(line).collect();
        if facts.len() > height {
            rows[height - 1] = row(&format!("  and {} more", facts.len() - height + 1), DIM);
        }
        rows
    }
}

fn beside(mut left: Vec<Row>, right: &[Row]) -> Vec<Row> {
    let width = left.iter().map(Vec::len).max().unwrap_or(0) + 2;
    left.resize(left.len().max(right.len()), Row::new());
    for (line, more) in left.iter_mut().zip(right) {
        line.extend(row(&" ".repeat(width - line.len()), None));
        line.extend(more);
    }
    left
}

/// Writes rows without their colours.
pub fn print(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    rows.iter().try_for_each(|row| {
        writeln!(out, "{}", printed(row).map(|letter| letter.glyph).collect::<String>().trim_end())
    })
}
