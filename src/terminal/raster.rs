//! Paints a picture in characters. A tile is two columns of one row, which is about square.

use agon_viewer::scene::{
    CELL, Colour, Figure, Form, Part, PartRole, Picture, Point, SceneSettings,
};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use super::text::{span, terminal_colour};

pub struct Raster<'a> {
    buffer: &'a mut Buffer,
    /// The part of the buffer that the picture takes.
    pub area: Rect,
    background: Colour,
    /// The picture's top left corner, and the length that a tile's side stands for.
    origin: [f64; 2],
    tile: f64,
}

impl<'a> Raster<'a> {
    /// Paints a flat picture as large as fits, in the top left corner of `room`.
    pub fn paint(picture: &Picture, room: Rect, buffer: &'a mut Buffer) -> Raster<'a> {
        let SceneSettings { low, high, fill: background, .. } = picture.settings;
        let (low, high) = (low.map(f64::from), high.map(f64::from));
        let (width, height) = (high[0] - low[0], high[1] - low[1]);
        let least = (width / f64::from((room.width / 2).max(1)))
            .max(height / f64::from(room.height.max(1)));
        // A whole number of tiles to a cell keeps the cells alike.
        let per_cell = (f64::from(CELL) / least).floor().min(3.0);
        let tile = if per_cell >= 1.0 { f64::from(CELL) / per_cell } else { least };
        let [across, down] = [width, height].map(|length| ((length / tile).round() as u16).max(1));
        let area = Rect { width: 2 * across, height: down, ..room }.intersection(buffer.area);
        buffer.set_style(area, Style::new().bg(terminal_colour(background)));
        let mut raster = Raster { buffer, area, background, origin: [low[0], high[1]], tile };
        picture.figures.iter().for_each(|figure| raster.figure(figure));
        raster
    }

    /// Writes `text` centred on the tile at `point`.
    pub fn write(&mut self, point: Point, text: &str, ink: Colour) {
        let text = span(text, terminal_colour(ink));
        let [x, y] = self.tile_of([point[0].into(), point[1].into()]);
        if self.cell(2 * x, y).is_some() {
            let start = (2 * x as usize + 1).saturating_sub(text.width().div_ceil(2)) as u16;
            let Rect { x: left, y: top, width, .. } = self.area;
            self.buffer.set_span(left + start, top + y as u16, &text, width - start);
        }
    }

    fn tile_of(&self, [x, y]: [f64; 2]) -> [i64; 2] {
        [x - self.origin[0], self.origin[1] - y].map(|length| (length / self.tile).floor() as i64)
    }

    fn cell(&mut self, column: i64, row: i64) -> Option<&mut Cell> {
        let Rect { x, y, width, height } = self.area;
        let within = |at: i64, size: u16| u16::try_from(at).ok().filter(|at| *at < size);
        self.buffer.cell_mut((x + within(column, width)?, y + within(row, height)?))
    }

    /// Colours the tiles within `reach` of `centre` whose middle, seen from there, is `inside`.
    fn cover(
        &mut self,
        centre: [f64; 2],
        reach: f64,
        colour: Colour,
        inside: impl Fn([f64; 2]) -> bool,
    ) {
        let background = self.background;
        let [left, top] = self.tile_of([centre[0] - reach, centre[1] + reach]);
        let [right, bottom] = self.tile_of([centre[0] + reach, centre[1] - reach]);
        for y in top.max(0)..=bottom.min(i64::from(self.area.height) - 1) {
            for x in left.max(0)..=right.min(i64::from(self.area.width) / 2 - 1) {
                let east = self.origin[0] + (x as f64 + 0.5) * self.tile - centre[0];
                let north = self.origin[1] - (y as f64 + 0.5) * self.tile - centre[1];
                if !inside([east, north]) {
                    continue;
                }
                for column in [2 * x, 2 * x + 1] {
                    let Some(cell) = self.cell(column, y) else { continue };
                    let behind = match cell.bg {
                        Color::Rgb(red, green, blue) => Colour([red, green, blue, 0xff]),
                        _ => background,
                    };
                    cell.bg = terminal_colour(behind.towards(colour, colour.opacity()));
                    if colour.opacity() == 100 {
                        cell.set_char(' ');
                    }
                }
            }
        }
    }

    fn figure(&mut self, figure: &Figure) {
        let flat = |point: &Point| [f64::from(point[0]), f64::from(point[1])];
        if let Some(&(colour, width)) = figure.look.lines.last() {
            let ends =
                figure.points.iter().zip(figure.points.iter().skip(1).chain(figure.points.last()));
            ends.for_each(|(from, to)| self.line(flat(from), flat(to), colour, width.into()));
        }
        for point in &figure.points {
            // What else a thing has is too fine for tiles, but a board's pattern or a sector is not.
            let parts = &figure.look.parts;
            let body = parts.iter().find(|part| part.role == PartRole::Body);
            let is_area = |part: &&Part| match &part.form {
                Form::Polygon { loops, .. } => {
                    part.role == PartRole::Trim && reach_of(loops) > 1.4 * f64::from(CELL)
                }
                _ => false,
            };
            for part in body.into_iter().chain(parts.iter().filter(is_area)) {
                self.part(part, part.centre(*point, figure.angle()), figure.angle());
            }
            if let Some((text, ink)) = &figure.look.glyph {
                self.write(*point, text, *ink);
            }
        }
    }

    fn line(&mut self, from: [f64; 2], to: [f64; 2], colour: Colour, width: f64) {
        let half = [(to[0] - from[0]) / 2.0, (to[1] - from[1]) / 2.0];
        let (length, radius) = (half[0].hypot(half[1]), width.max(self.tile) / 2.0);
        let is_near = |[x, y]: [f64; 2]| {
            let along = ((x * half[0] + y * half[1]) / (length * length).max(1.0)).clamp(-1.0, 1.0);
            (x - along * half[0]).hypot(y - along * half[1]) <= radius
        };
        let colour = self.thinned(colour, width);
        self.cover([from[0] + half[0], from[1] + half[1]], length + radius, colour, is_near);
    }

    /// A line much thinner than a tile becomes a faint one.
    fn thinned(&self, colour: Colour, width: f64) -> Colour {
        if width < self.tile / 2.0 { colour.faded(35) } else { colour }
    }

    fn part(&mut self, part: &Part, centre: [f64; 2], angle: f64) {
        let half = |size: i32| f64::from(size) / 2.0;
        let (extent, is_round) = match (&part.form, part.fill) {
            (Form::Disc { size }, _) => ([half(*size); 2], true),
            (Form::Box { size, .. }, _) => ([half(size[0]), half(size[1])], false),
            (Form::Polygon { loops, .. }, Some(fill)) if part.role == PartRole::Trim => {
                let (sin, cos) = angle.sin_cos();
                let inside =
                    |[x, y]: [f64; 2]| encloses(loops, [x * cos + y * sin, y * cos - x * sin]);
                return self.cover(centre, reach_of(loops), fill, inside);
            }
            _ => return,
        };
        let (reach, slack) = (extent[0].max(extent[1]), self.tile / 2.0);
        let outside = |[x, y]: [f64; 2]| match is_round {
            true => x.hypot(y) - reach,
            false => (x.abs() - extent[0]).max(y.abs() - extent[1]),
        };
        // Whatever is filled takes at least the tile that it lies in.
        let is_own = |point: [f64; 2]| point.iter().all(|gap| (-slack..slack).contains(gap));
        match (part.fill, part.edge) {
            (Some(fill), _) => {
                let inside = |[x, y]: [f64; 2]| outside([x, y]) <= 0.0 || is_own([-x, y]);
                self.cover(centre, reach + slack, fill, inside);
            }
            (None, Some((colour, width))) if reach > f64::from(CELL) / 2.0 => {
                let (colour, rim) = (self.thinned(colour, width.into()), -slack..slack);
                self.cover(centre, reach + slack, colour, |point| rim.contains(&outside(point)));
            }
            _ => {}
        }
    }
}

/// How far the farthest corner is from the centre.
fn reach_of(loops: &[Vec<[i32; 2]>]) -> f64 {
    loops.iter().flatten().map(|[x, y]| f64::from(*x).hypot(f64::from(*y))).fold(0.0, f64::max)
}

/// Whether a ray from `point` to the east crosses the loops an odd number of times.
fn encloses(loops: &[Vec<[i32; 2]>], [x, y]: [f64; 2]) -> bool {
    let edges = loops.iter().flat_map(|corners| corners.iter().zip(corners.iter().cycle().skip(1)));
    let crosses = |(from, to): &(&[i32; 2], &[i32; 2])| {
        let ([x0, y0], [x1, y1]) = (from.map(f64::from), to.map(f64::from));
        (y0 > y) != (y1 > y) && x < x0 + (x1 - x0) * (y - y0) / (y1 - y0)
    };
    edges.filter(crosses).count() % 2 == 1
}
