//! What each kind of shape looks like.

use super::attributes::{Pattern, ShapeKind};
use super::seats::SeatSymbol;
use super::{CELL, Colour, Form, Look, Part, PartRole, Point};

/// A board with more cells than this along a side has no pattern: it would be a blur.
const MAX_PATTERN_CELLS: i32 = 250;

/// All that a shape's look depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShapeStyle {
    pub kind: ShapeKind,
    pub fill: Colour,
    /// That of the seat whose colour `fill` is.
    pub symbol: Option<SeatSymbol>,
    pub size: Option<i32>,
    pub width: Option<i32>,
    pub opacity: i32,
    pub taper: i32,
    /// How wide a sector opens, in degrees.
    pub angle: i32,
    /// How far a face's tongue sticks out, in percent of its size.
    pub tongue: i32,
    pub text: Option<String>,
    /// How much larger than `size` a box is, because it reaches to another cell.
    pub span: Point,
    pub turns: bool,
    /// Whether text has an outline, so that it can be read on its own colour.
    pub has_halo: bool,
    pub pattern: Pattern,
}

impl ShapeStyle {
    pub fn new(kind: ShapeKind, fill: Colour) -> ShapeStyle {
        ShapeStyle {
            kind,
            fill,
            symbol: None,
            size: None,
            width: None,
            opacity: 100,
            taper: 0,
            angle: 0,
            tongue: 0,
            text: None,
            span: [0; 3],
            turns: false,
            has_halo: false,
            pattern: Pattern::Plain,
        }
    }

    pub fn look(&self) -> Look {
        let mut look = match self.kind {
            ShapeKind::Line => self.line(),
            ShapeKind::Arrow => self.tip(),
            ShapeKind::Path => Look { taper: self.taper, ..self.path() },
            _ => Look { parts: self.parts(), glyph: self.glyph(), ..Look::default() },
        };
        let edges = look.parts.iter_mut().flat_map(|Part { fill, edge, .. }| {
            fill.iter_mut().chain(edge.iter_mut().map(|(colour, _)| colour))
        });
        for colour in edges.chain(look.lines.iter_mut().map(|(colour, _)| colour)) {
            *colour = colour.faded(self.opacity);
        }
        look
    }

    /// An arrow is a line and this.
    fn tip(&self) -> Look {
        let size = self.thickness() * 3;
        let loops = vec![vec![[size / 2, 0], [-size / 2, size / 2], [-size / 2, -size / 2]]];
        let parts = vec![Part::new(PartRole::Body, Form::Polygon { size, loops }, Some(self.fill))];
        Look { parts, ..Look::default() }
    }

    fn size(&self) -> i32 {
        self.size.unwrap_or(match self.kind {
            ShapeKind::Board | ShapeKind::Box | ShapeKind::Outline => CELL,
            ShapeKind::Face => 100,
            ShapeKind::Text => 50,
            ShapeKind::Path => 20,
            _ => 80,
        })
    }

    /// `percent` of the size.
    fn share(&self, percent: i32) -> i32 {
        self.size() * percent / 100
    }

    fn thickness(&self) -> i32 {
        self.width.or(self.size).unwrap_or(12)
    }

    fn line(&self) -> Look {
        Look { lines: vec![(self.fill, self.thickness())], ..Look::default() }
    }

    fn path(&self) -> Look {
        let width = self.width.unwrap_or(self.size());
        let Some(symbol) = self.symbol.filter(|_| width >= 40 && self.opacity == 100) else {
            return Look { lines: vec![(self.fill, width)], ..Look::default() };
        };
        let bead =
            Part::new(PartRole::Trim, symbol.form(width * 45 / 100), Some(self.fill.shade()));
        // Bands that grow lighter towards the middle make the path look round.
        let bands =
            [(self.fill.shade(), 100), (self.fill.towards(Colour::BLACK, 14), 88), (self.fill, 64)];
        let band = |(colour, percent)| (colour, width * percent / 100);
        Look {
            lines: bands.map(band).to_vec(),
            parts: vec![bead],
            glyph: Some((symbol.glyph(), self.fill.shade())),
            ..Look::default()
        }
    }

    fn parts(&self) -> Vec<Part> {
        let (size, fill) = (self.size(), Some(self.fill));
        let body = |form| Part::new(PartRole::Body, form, fill);
        let outline = |form, width| {
            Part::new(PartRole::Body, form, None).edge(self.fill, self.width.unwrap_or(width))
        };
        let extent = self.span.map(|span| span + size);
        let mut parts = match self.kind {
            ShapeKind::Board => return self.board(extent),
            ShapeKind::Card => return self.card(),
            ShapeKind::Face => return self.face(),
            ShapeKind::Text => {
                let edge = self.has_halo.then(|| (self.fill.ink(), size / 4));
                let part = |text: &String| Part { edge, ..label(text, size, self.fill) };
                return self.text.iter().map(part).collect();
            }
            ShapeKind::Sector => return self.sector(),
            ShapeKind::Ball => self.ball(),
            ShapeKind::Piece => self.piece(),
            ShapeKind::Box => {
                vec![body(Form::Box { size: extent, corner: (CELL - size).clamp(0, size / 6) })]
            }
            ShapeKind::Outline => vec![outline(Form::Box { size: extent, corner: 0 }, 8)],
            ShapeKind::Ring => vec![outline(Form::Disc { size }, (size / 7).min(14))],
            ShapeKind::Cross => vec![body(SeatSymbol::Cross.form(size))],
            ShapeKind::Star => vec![
                Part::new(
                    PartRole::Trim,
                    Form::Disc { size: self.share(170) },
                    Some(self.fill.faded(10)),
                ),
                Part::new(
                    PartRole::Trim,
                    Form::Disc { size: self.share(125) },
                    Some(self.fill.faded(16)),
                ),
                body(SeatSymbol::Star.form(size)),
            ],
            _ => vec![body(Form::Disc { size })],
        };
        let badge = |symbol: SeatSymbol, percent, colour| {
            Part::new(PartRole::Badge, symbol.form(self.share(percent)), Some(colour))
        };
        match (&self.text, self.worn_emblem()) {
            (None, None) => {}
            (None, Some(symbol)) => parts.push(badge(symbol, 42, self.fill.shade())),
            (Some(text), symbol) => {
                let backing = self.fill.towards(self.fill.ink(), 22);
                parts.extend(symbol.map(|symbol| badge(symbol, 78, backing)));
                parts.push(label(text, fitting(text, self.share(90), self.share(58)), self.ink()));
            }
        }
        parts
    }

    fn is_filled(&self) -> bool {
        matches!(
            self.kind,
            ShapeKind::Disc | ShapeKind::Ball | ShapeKind::Box | ShapeKind::Piece | ShapeKind::Face
        )
    }

    /// A tint or a large area is not one of the seat's things, so it wears no symbol.
    fn worn_emblem(&self) -> Option<SeatSymbol> {
        self.symbol.filter(|_| self.is_filled() && self.opacity == 100 && self.span == [0; 3])
    }

    /// The colour of text on the shape.
    fn ink(&self) -> Colour {
        if self.is_filled() { self.fill.ink() } else { self.fill }
    }

    fn glyph(&self) -> Option<(String, Colour)> {
        let stand_in = match self.kind {
            ShapeKind::Card => {
                return Some((self.text.clone().unwrap_or("?".to_owned()), Colour::BLACK));
            }
            // What faces somewhere is a head, and must stand out from its trail.
            ShapeKind::Face | ShapeKind::Piece
                if self.kind == ShapeKind::Face || self.turns && self.text.is_none() =>
            {
                return Some(("@@".to_owned(), self.ink()));
            }
            ShapeKind::Ball => Some(SeatSymbol::Ring),
            ShapeKind::Cross => Some(SeatSymbol::Cross),
            ShapeKind::Star => Some(SeatSymbol::Star),
            ShapeKind::Ring if self.size() <= CELL => Some(SeatSymbol::Ring),
            _ => self.worn_emblem(),
        };
        let text = match (&self.text, stand_in.map(SeatSymbol::glyph)) {
            (Some(text), Some(symbol)) if text.chars().count() == 1 => format!("{symbol}{text}"),
            (text, symbol) => text.clone().or(symbol)?,
        };
        Some((text, self.ink()))
    }

    fn board(&self, [width, height, _]: Point) -> Vec<Part> {
        let ground = Form::Box { size: [width, height, 0], corner: 0 };
        let (right, top) = (width / 2, height / 2);
        let column =
            |x: i32, across| vec![[x, -top], [x, top], [x + across, top], [x + across, -top]];
        let row = |y: i32, up| vec![[-right, y], [right, y], [right, y + up], [-right, y + up]];
        let borders = |end: i32, every| (CELL - end..end).step_by((every * CELL) as usize);
        let columns = borders(right, 2).map(|x| column(x, CELL.min(right - x)));
        let rows = borders(top, 2).map(|y| row(y, CELL.min(top - y)));
        let pattern = |loops, colour| {
            Part::new(PartRole::Trim, Form::Polygon { size: 0, loops }, Some(colour))
        };
        let is_dark = self.fill.ink() == Colour::WHITE;
        let tint = self.fill.towards(Colour::WHITE, if is_dark { 4 } else { 40 });
        let mut parts = vec![Part::new(PartRole::Body, ground, Some(self.fill))];
        match self.pattern {
            _ if width.max(height) > MAX_PATTERN_CELLS * CELL => {}
            Pattern::Plain => {}
            Pattern::Checks => parts.push(pattern(columns.chain(rows).collect(), tint)),
            Pattern::Stripes => parts.push(pattern(columns.collect(), tint)),
            Pattern::Lines => {
                let colour = self.fill.towards(self.fill.ink(), 16);
                parts.push(pattern(borders(right, 1).map(|x| column(x - 2, 4)).collect(), colour));
                parts.push(pattern(borders(top, 1).map(|y| row(y - 2, 4)).collect(), colour));
            }
        }
        parts
    }

    fn piece(&self) -> Vec<Part> {
        let disc =
            |role, percent, fill| Part::new(role, Form::Disc { size: self.share(percent) }, fill);
        let mut parts = vec![disc(PartRole::Trim, 112, Some(Colour::BLACK.faded(30)))];
        if self.turns {
            let nose = [[78, 0], [36, 30], [36, -30]].map(|corner| corner.map(|n| self.share(n)));
            let form = Form::Polygon { size: 0, loops: vec![nose.to_vec()] };
            parts.push(Part::new(PartRole::Trim, form, Some(self.fill)));
        }
        parts.push(disc(PartRole::Body, 100, Some(self.fill)));
        parts.push(disc(PartRole::Trim, 84, None).edge(self.fill.shade().faded(45), self.share(4)));
        parts
    }

    /// The point at `percent` of the size from the centre, `degrees` anticlockwise from east.
    fn polar(&self, percent: i32, degrees: i32) -> [i32; 2] {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        [cos, sin].map(|share| (share * f64::from(self.share(percent))).round() as i32)
    }

    fn sector(&self) -> Vec<Part> {
        let rim = (0..=30).map(|n| self.polar(50, self.angle * (n - 15) / 30));
        let loops = vec![rim.chain([[0, 0]]).collect()];
        vec![Part::new(PartRole::Trim, Form::Polygon { size: 0, loops }, Some(self.fill))]
    }

    fn ball(&self) -> Vec<Part> {
        let disc = |role, fill| Part::new(role, Form::Disc { size: self.size() }, Some(fill));
        let patch = |[x, y]: [i32; 2], percent, turn| {
            let corners = (0..5).map(|n| self.polar(percent, turn + 72 * n));
            corners.map(|[east, north]| [x + east, y + north]).collect()
        };
        let around = (0..5).map(|n| patch(self.polar(38, 72 * n), 13, 180 + 72 * n));
        let loops = around.chain([patch([0, 0], 17, 0)]).collect();
        vec![
            disc(PartRole::Trim, Colour::BLACK.faded(35)).at([self.share(12), -self.share(16), 0]),
            disc(PartRole::Body, self.fill).edge(self.fill.ink(), self.share(6)),
            Part::new(PartRole::Trim, Form::Polygon { size: 0, loops }, Some(self.fill.ink())),
        ]
    }

    fn face(&self) -> Vec<Part> {
        let at = |point: Point| point.map(|percent| self.share(percent));
        let ball = |percent, colour| {
            Part::new(PartRole::Body, Form::Disc { size: self.share(percent) }, Some(colour))
        };
        let mut parts = Vec::new();
        if self.tongue > 0 {
            let tip = 56 + self.tongue;
            let half = [[40, 4], [tip - 14, 4], [tip, 14], [tip - 8, 0]];
            let corners = half.into_iter().chain(half.into_iter().rev().map(|[x, y]| [x, -y]));
            let loops = vec![corners.map(|corner| corner.map(|n| self.share(n))).collect()];
            let form = Form::Polygon { size: 0, loops };
            parts.push(Part::new(PartRole::Trim, form, Some(Colour::hex(0xff7aa2))));
        }
        // The outlines of skull and snout go first, so that the two merge into one head.
        let head = [(100, [-4, 0, 0]), (70, [24, 0, -4])];
        parts.extend(head.map(|(percent, centre)| {
            let form = Form::Disc { size: self.share(percent) };
            Part::new(PartRole::Trim, form, Some(self.fill.shade())).at(at(centre))
        }));
        parts.extend(head.map(|(percent, centre)| ball(percent - 10, self.fill).at(at(centre))));
        for side in [-1, 1] {
            parts.push(ball(36, Colour::WHITE).at(at([8, 23 * side, 29])));
            parts.push(ball(21, Colour::BLACK).at(at([15, 24 * side, 36])));
            parts.push(ball(7, self.fill.shade()).at(at([44, 9 * side, 15])));
        }
        parts.extend(self.symbol.map(|symbol| {
            let form = symbol.form(self.share(30));
            Part::new(PartRole::Badge, form, Some(self.fill.shade())).at(at([-25, 0, 0]))
        }));
        parts
    }

    fn card(&self) -> Vec<Part> {
        let svg = |role, margin, fill| {
            let size = [self.share(70 - margin), self.share(100 - margin), self.share(2)];
            Part::new(role, Form::Box { size, corner: self.share(7 - margin / 3) }, Some(fill))
        };
        let shadow = svg(PartRole::Trim, 0, Colour::BLACK.faded(35));
        let mut parts = vec![shadow.at([self.share(2), -self.share(3), 0])];
        parts.push(svg(PartRole::Body, 0, Colour::hex(0xfbfaf5)));
        match &self.text {
            Some(text) => {
                let size = fitting(text, self.share(46), self.share(45));
                parts.push(label(text, size, self.fill.towards(Colour::BLACK, 30)));
            }
            None => {
                parts.push(svg(PartRole::Trim, 10, self.fill));
                let symbol = self.symbol.unwrap_or(SeatSymbol::Diamond).form(self.share(35));
                parts.push(Part::new(PartRole::Badge, symbol, Some(self.fill.shade())));
            }
        }
        parts
    }
}

fn label(text: &str, size: i32, colour: Colour) -> Part {
    Part::new(PartRole::Badge, Form::Text { size, text: text.to_owned() }, Some(colour))
}

/// The size of type, up to `most`, at which `text` is about `width` wide.
pub fn fitting(text: &str, width: i32, most: i32) -> i32 {
    (width * 3 / (2 * text.chars().count().max(1) as i32)).min(most)
}
