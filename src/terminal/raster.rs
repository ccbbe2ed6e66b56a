//! Paints a picture in characters. A tile is two columns of one row, which is about square.

use agon_viewer::scene::{CELL, Colour, Figure, Form, Part, PartRole, Picture, Point};
use unicode_width::UnicodeWidthChar;

/// One column of one row on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Letter {
    pub glyph: char,
    pub ink: Option<Colour>,
    pub back: Option<Colour>,
}

pub type Row = Vec<Letter>;

/// `text` as one row, with all that would steer a terminal spelt out.
pub fn row(text: &str, ink: Option<Colour>) -> Row {
    let text = agon_core::printable(text).replace(['\n', '\t'], " ");
    let columns = |glyph| [glyph, ' '].into_iter().take(width(glyph));
    text.chars().flat_map(columns).map(|glyph| Letter { glyph, ink, back: None }).collect()
}

/// The letters to print: a wide one, such as an emoji, covers the next.
pub fn printed(row: &[Letter]) -> impl Iterator<Item = Letter> {
    let mut letters = row.iter().copied();
    std::iter::from_fn(move || {
        let letter = letters.next()?;
        let is_cut_off = width(letter.glyph) > 1 && letters.next().is_none();
        Some(if is_cut_off { Letter { glyph: ' ', ..letter } } else { letter })
    })
}

fn width(glyph: char) -> usize {
    glyph.width().unwrap_or(1).max(1)
}

pub struct Raster {
    pub rows: Vec<Row>,
    /// The picture's top left corner, and the length that a tile's side stands for.
    origin: [f64; 2],
    tile: f64,
}

impl Raster {
    /// The largest raster of a flat picture that fits.
    pub fn new(picture: &Picture, columns: usize, rows: usize) -> Raster {
        let (low, high) =
            (picture.settings.low.map(f64::from), picture.settings.high.map(f64::from));
        let (width, height) = (high[0] - low[0], high[1] - low[1]);
        let least = (width / (columns / 2).max(1) as f64).max(height / rows.max(1) as f64);
        // A whole number of tiles to a cell keeps the cells alike.
        let per_cell = (f64::from(CELL) / least).floor().min(3.0);
        let tile = if per_cell >= 1.0 { f64::from(CELL) / per_cell } else { least };
        let [across, down] =
            [width, height].map(|length| ((length / tile).round() as usize).max(1));
        let ground = Letter { glyph: ' ', ink: None, back: Some(picture.settings.fill) };
        let rows = vec![vec![ground; 2 * across]; down];
        let mut raster = Raster { rows, origin: [low[0], high[1]], tile };
        picture.figures.iter().for_each(|figure| raster.figure(figure));
        raster
    }

    /// Writes `text` centred on the tile at `point`.
    pub fn write(&mut self, point: Point, text: &str, ink: Colour) {
        let (letters, [x, y]) =
            (row(text, Some(ink)), self.tile_of([point[0].into(), point[1].into()]));
        let start = 2 * x + 1 - letters.len().div_ceil(2) as i64;
        for (column, letter) in (start..).zip(letters) {
            if let Some(old) = self.letter(column, y) {
                *old = Letter { back: old.back, ..letter };
            }
        }
    }

    fn tile_of(&self, [x, y]: [f64; 2]) -> [i64; 2] {
        [x - self.origin[0], self.origin[1] - y].map(|length| (length / self.tile).floor() as i64)
    }

    fn letter(&mut self, column: i64, row: i64) -> Option<&mut Letter> {
        self.rows.get_mut(usize::try_from(row).ok()?)?.get_mut(usize::try_from(column).ok()?)
    }

    /// Colours the tiles within `reach` of `centre` whose middle, seen from there, is `inside`.
    fn cover(
        &mut self,
        centre: [f64; 2],
        reach: f64,
        colour: Colour,
        inside: impl Fn([f64; 2]) -> bool,
    ) {
        let [left, top] = self.tile_of([centre[0] - reach, centre[1] + reach]);
        let [right, bottom] = self.tile_of([centre[0] + reach, centre[1] - reach]);
        for y in top.max(0)..=bottom.min(self.rows.len() as i64 - 1) {
            for x in left.max(0)..=right.min(self.rows[0].len() as i64 / 2 - 1) {
                let east = self.origin[0] + (x as f64 + 0.5) * self.tile - centre[0];
                let north = self.origin[1] - (y as f64 + 0.5) * self.tile - centre[1];
                if !inside([east, north]) {
                    continue;
                }
                for letter in &mut self.rows[y as usize][2 * x as usize..][..2] {
                    letter.back = letter.back.map(|back| back.towards(colour, colour.opacity()));
                    if colour.opacity() == 100 {
                        letter.glyph = ' ';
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
