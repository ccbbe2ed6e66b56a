//! Lays a state out: the board, the seats and what their bots said, and a footer.

use std::io::{self, Write};
use std::time::Duration;

use agon_core::{Fact, Game, Machine, Record, Seat};
use agon_viewer::scene::{BoardLayout, Picture, SceneRenderer, flatten};
use agon_viewer::{Audience, ScoreDisplay};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Text};
use ratatui::widgets::Widget;
use rustc_hash::FxHashSet;

use super::raster::Raster;
use super::text::{BAD, BRIGHT, DIM, PLAIN, line, print, span, terminal_colour};

const PANEL_COLUMNS: u16 = 30;
/// Where there is no terminal: the room for the board, and for all that is printed.
const PRINTED_BOARD: Rect = Rect::new(0, 0, 70, 60);
const PRINTED_AREA: Rect = Rect::new(0, 0, 400, 60);

pub struct Screen<'a> {
    pub renderer: SceneRenderer<'a>,
    scores: ScoreDisplay,
    picture: Option<Picture>,
    facts: Vec<Fact>,
    earlier_facts: Vec<Fact>,
    panel: Text<'static>,
}

impl<'a> Screen<'a> {
    pub fn new(game: &'a dyn Game, layout: BoardLayout) -> Screen<'a> {
        let (renderer, scores) = (SceneRenderer::new(game.info(), layout), ScoreDisplay::of(game));
        let (picture, facts, earlier_facts, panel) = Default::default();
        Screen { renderer, scores, picture, facts, earlier_facts, panel }
    }

    /// How long a step stays on the screen at normal speed.
    pub fn step_time(&self) -> Duration {
        match self.picture.as_ref().map(|picture| (picture.settings.speed, picture.settings.pace)) {
            Some((Some(speed), _)) => Duration::from_secs(1) / speed,
            Some((None, pace @ 2..)) => Duration::from_millis(120) / pace,
            _ => Duration::from_millis(300),
        }
    }

    /// Takes in the machine's state, which is that of `record` after `step`. `is_last` says that the
    /// record is whole, and has its result there.
    pub fn update(
        &mut self,
        machine: &mut dyn Machine,
        viewer: Option<Seat>,
        record: &Record,
        step: u32,
        is_last: bool,
    ) {
        let facts = machine.facts(viewer).unwrap_or_default();
        self.earlier_facts = std::mem::replace(&mut self.facts, facts);
        if step == 0 {
            self.earlier_facts.clone_from(&self.facts);
        }
        let shapes = self.renderer.shapes(machine, viewer);
        self.picture = self.renderer.picture(&shapes, &self.facts);

        let (info, audience) = (self.renderer.info, Audience::of_view(viewer));
        let scores = self.scores.points(info, machine, audience, is_last);
        let view = viewer.map(|seat| format!(", as {} sees it", info.seats[seat]));
        let title = format!("{}, step {step}{}", info.name(), view.unwrap_or_default());
        let mut panel = vec![line(&title, PLAIN), Line::default()];
        for (seat, (name, style)) in self.renderer.builder.seats.iter().enumerate() {
            let own = &record.seats[seat];
            let score = scores.get(seat).map(|points| format!(": {points}"));
            let text = format!(" {name} ({}){}", own.bot, score.unwrap_or_default());
            let symbol = span(&style.symbol.glyph(), terminal_colour(style.colour));
            panel.push(Line::from_iter([symbol, span(&text, PLAIN)]));
            if !audience.sees_output_of(seat) {
                continue;
            }
            if let Some(fault) = own.faults.iter().rfind(|fault| fault.step <= step) {
                panel.push(line(&format!("  {}: {} fault: {fault}", fault.step, fault.kind), BAD));
            }
            if let Some(logged) = own.log.iter().rfind(|logged| logged.step <= step) {
                panel.push(line(&format!("  {}: {}", logged.step, logged.text), DIM));
            }
        }
        panel.push(Line::default());
        panel.extend(self.picture.iter().map(|picture| line(&picture.settings.caption, PLAIN)));
        panel.extend(is_last.then(|| line(&agon_viewer::result(info, record, None), BRIGHT)));
        panel.extend(self.renderer.builder.problems.iter().map(|it| line(&it.text, BAD)));
        self.panel = panel.into();
    }

    /// Forgets what could not be drawn, since that quotes values of the view so far.
    pub fn change_view(&mut self) {
        self.renderer.builder.problems.clear();
    }

    /// Draws the state, with a cursor on a position of the rules, and `footer` beneath it.
    pub fn draw(&self, buffer: &mut Buffer, cursor: Option<[i64; 2]>, footer: &[Line]) {
        let Rect { width, height, .. } = buffer.area;
        let height = height.saturating_sub(footer.len() as u16).max(1);
        let room = Rect::new(0, 0, width.saturating_sub(PANEL_COLUMNS).max(width / 2), height);
        let used = self.draw_state(buffer, room, cursor);
        Text::from(footer.to_vec()).render(Rect::new(0, used, width, footer.len() as u16), buffer);
    }

    /// Writes the state without colours.
    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut buffer = Buffer::empty(PRINTED_AREA);
        let used = self.draw_state(&mut buffer, PRINTED_BOARD, None);
        print(&buffer, used, out)
    }

    /// Draws the board within `room` and the panel beside it, and returns the rows that they take.
    fn draw_state(&self, buffer: &mut Buffer, room: Rect, cursor: Option<[i64; 2]>) -> u16 {
        let board = match &self.picture {
            Some(picture) if picture.settings.solid => {
                let mut view = |title: &str, tilt, x| {
                    let half = Rect::new(x, 1, room.width / 2, room.height - 1);
                    let title = span(title, DIM);
                    let title_area = Rect::new(x, 0, title.width() as u16, 1);
                    title.render(title_area, buffer);
                    Raster::paint(&flatten(picture, 0, tilt), half, buffer).area.union(title_area)
                };
                let above = view("from above", 90, 0);
                above.union(view("from the south", 0, above.right() + 2))
            }
            Some(picture) => {
                let mut raster = Raster::paint(picture, room, buffer);
                if let Some(position) = cursor {
                    let point = self.renderer.builder.place(position);
                    raster.write(point, "[]", picture.settings.fill.ink());
                }
                raster.area
            }
            None => {
                let table = self.fact_table(room.height.into());
                let width = table.width().min(room.width.into()) as u16;
                let area = Rect::new(0, 0, width, table.height() as u16);
                table.render(area, buffer);
                area
            }
        };
        let (left, rows) = (board.right() + 2, self.panel.height().min(room.height.into()) as u16);
        let panel = Rect::new(left, 0, buffer.area.width.saturating_sub(left), rows);
        (&self.panel).render(panel, buffer);
        board.bottom().max(rows)
    }

    /// The facts, with new ones marked and, if not all fit, first.
    fn fact_table(&self, height: usize) -> Text<'static> {
        let earlier = FxHashSet::from_iter(&self.earlier_facts);
        let mut facts: Vec<_> = self.facts.iter().map(|f| (earlier.contains(f), f)).collect();
        if facts.len() > height {
            facts.sort_by_key(|(is_old, _)| *is_old);
        }
        let row = |(is_old, fact): &(bool, &Fact)| {
            let (sign, colour) = if *is_old { (' ', PLAIN) } else { ('+', BRIGHT) };
            line(&format!("{sign} {fact}"), colour)
        };
        let mut rows: Vec<Line> = facts.iter().take(height).map(row).collect();
        if facts.len() > height {
            rows[height - 1] = line(&format!("  and {} more", facts.len() - height + 1), DIM);
        }
        rows.into()
    }
}
