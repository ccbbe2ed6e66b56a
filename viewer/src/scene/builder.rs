//! Turns shapes into a picture.

use agon_core::{Seat, Shape, Value};
use rustc_hash::FxHashMap;

use super::attributes::{Attributes, ShapeError, ShapeKind, length};
use super::looks::ShapeStyle;
use super::picture::{bounds, zip};
use super::{
    CELL, Colour, Figure, Picture, Point, SceneEvent, SceneSettings, SeatStyle, SharedLook,
    seat_styles,
};

/// One mistake in a loop makes many messages, and the first few say it all.
const MAX_PROBLEMS: usize = 8;
const MAX_SIZE: i32 = 1_000_000;

/// Something that could not be drawn.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DrawingProblem {
    /// The seat whose bot drew it, unless the rules did.
    pub bot_seat: Option<Seat>,
    pub text: String,
}

pub struct PictureBuilder {
    pub seats: Vec<(String, SeatStyle)>,
    pub problems: Vec<DrawingProblem>,
    looks: FxHashMap<ShapeStyle, SharedLook>,
    /// Where the path with each identity is among the figures being drawn.
    paths: FxHashMap<String, usize>,
    /// Steps of position to a cell on the latest board, which marks are drawn on too.
    unit: i32,
}

impl PictureBuilder {
    pub fn new(seats: &[String]) -> PictureBuilder {
        let seats = seats.iter().cloned().zip(seat_styles(seats)).collect();
        let (problems, looks, paths) = Default::default();
        PictureBuilder { seats, problems, looks, paths, unit: 1 }
    }

    pub fn report(&mut self, bot_seat: Option<Seat>, text: String) {
        let problem = DrawingProblem { bot_seat, text };
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub fn into_problem_texts(self) -> Vec<String> {
        self.problems.into_iter().map(|problem| problem.text).collect()
    }

    pub fn picture(&mut self, shapes: &[Shape]) -> Picture {
        let mut picture = blank();
        self.unit = 1;
        self.paths.clear();
        // The board sets the scale and lies beneath everything, wherever the rules draw it.
        let is_board = |shape: &&Shape| &*shape.kind == "board";
        let others = shapes.iter().filter(|shape| !is_board(shape));
        for shape in shapes.iter().rfind(is_board).into_iter().chain(others) {
            if let Err(problem) = self.add(shape, None, &mut picture) {
                self.report(None, format!("the rules cannot draw `{}`: {problem}", shape.kind));
            }
        }
        if picture.settings.low == picture.settings.high {
            let points = picture.figures.iter().flat_map(|figure| figure.points.iter().copied());
            picture.settings.solid = bounds(points).is_some_and(|(low, high)| low[2] != high[2]);
            let (low, high) =
                bounds(picture.figures.iter().flat_map(Figure::corners)).unwrap_or_default();
            picture.settings.low = low.map(|axis| axis - CELL);
            picture.settings.high = high.map(|axis| axis + CELL);
        }
        picture
    }

    /// What the bot of `seat` drew on the latest picture.
    pub fn marks<'a>(
        &mut self,
        seat: Seat,
        shapes: impl Iterator<Item = &'a Shape>,
    ) -> Vec<Figure> {
        let mut picture = blank();
        self.paths.clear();
        for shape in shapes {
            if let Err(problem) = self.add(shape, Some(seat), &mut picture) {
                let name = &self.seats[seat].0;
                self.report(
                    Some(seat),
                    format!("{name}'s bot cannot draw `{}`: {problem}", shape.kind),
                );
            }
        }
        picture.figures
    }

    /// Where a position of the rules lies in the latest picture.
    pub fn place(&self, steps: [i64; 2]) -> Point {
        [length(steps[0], self.unit), length(steps[1], self.unit), 0]
    }

    fn add(
        &mut self,
        shape: &Shape,
        author: Option<Seat>,
        picture: &mut Picture,
    ) -> Result<(), ShapeError> {
        let given = Attributes { shape, unit: self.unit };
        let kind = given.kind(author.is_some())?;
        if kind == ShapeKind::Path
            && let Some(path) = given.id().and_then(|id| self.paths.get(&id))
        {
            // A path has the look of its first part.
            picture.figures[*path].points.extend(given.points("at")?);
            return Ok(());
        }
        let fill = given.fill(&self.seats)?;
        match kind {
            ShapeKind::Board => self.board(shape, fill.map(|(colour, _)| colour), picture)?,
            ShapeKind::Camera => {
                let angles = [("turn", -360..=360), ("tilt", -89..=89), ("zoom", 25..=400)];
                for (setting, (name, range)) in picture.settings.camera.iter_mut().zip(angles) {
                    *setting = given.number(name, range)?.unwrap_or(*setting);
                }
            }
            ShapeKind::Caption => picture.settings.caption = given.text().unwrap_or_default(),
            ShapeKind::Event => {
                let seat = fill.and_then(|(_, seat)| seat);
                picture.events.extend(given.text().map(|text| SceneEvent { text, seat }));
            }
            _ => {
                let own = author.map(|seat| (self.seats[seat].1.colour, None));
                let (fill, seat) = fill.or(own).unwrap_or((picture.settings.fill.ink(), None));
                let style = ShapeStyle {
                    symbol: seat.map(|seat| self.seats[seat].1.symbol),
                    size: given.number("size", 0..=MAX_SIZE)?,
                    width: given.number("width", 0..=MAX_SIZE)?,
                    // A mark lets the board show through.
                    opacity: given
                        .number("opacity", 0..=100)?
                        .or(author.filter(|_| kind != ShapeKind::Text).map(|_| 70))
                        .unwrap_or(100),
                    taper: given.number("taper", 0..=100)?.unwrap_or(0),
                    angle: given.number("angle", 0..=360)?.unwrap_or(90),
                    tongue: given.number("tongue", 0..=200)?.unwrap_or(0),
                    text: given.text(),
                    has_halo: author.is_some(),
                    turns: given.get("facing").is_some(),
                    ..ShapeStyle::new(kind, fill)
                };
                self.figure(&given, style, &mut picture.figures)?;
            }
        }
        Ok(())
    }

    fn board(
        &mut self,
        shape: &Shape,
        fill: Option<Colour>,
        picture: &mut Picture,
    ) -> Result<(), ShapeError> {
        self.unit = Attributes { shape, unit: 1 }.number("unit", 1..=MAX_SIZE)?.unwrap_or(1);
        let given = Attributes { shape, unit: self.unit };
        let to = given.point("to")?.ok_or(ShapeError::NoFarCorner)?;
        let settings = &mut picture.settings;
        settings.solid = matches!(given.get("to"), Some(Value::Tuple(fields)) if fields.len() == 3);
        let from = given.point("corner")?.unwrap_or([CELL / self.unit; 3]);
        settings.low = zip(from, to, |from, to| from.min(to) - CELL / 2);
        settings.high = zip(from, to, |from, to| from.max(to) + CELL / 2);
        settings.unit = self.unit;
        settings.fill = fill.unwrap_or(settings.fill);
        settings.pace = given.number("pace", 0..=64)?.unwrap_or(1).max(1) as u32;
        settings.speed = given.number("speed", 1..=1000)?.map(i32::unsigned_abs);
        let pattern = given.pattern()?;
        if !settings.solid {
            let (centre, span) = between(from, to);
            let look = self.look(ShapeStyle {
                span,
                pattern,
                ..ShapeStyle::new(ShapeKind::Board, settings.fill)
            });
            picture.figures.push(Figure::new(look, vec![[centre[0], centre[1], 0]]));
        }
        Ok(())
    }

    fn figure(
        &mut self,
        given: &Attributes,
        style: ShapeStyle,
        figures: &mut Vec<Figure>,
    ) -> Result<(), ShapeError> {
        let (points, to) = (given.points("at")?, given.point("to")?);
        let id = given.id();
        // Only its direction counts, which must not be rounded away on a fine board.
        let facing =
            Attributes { shape: given.shape, unit: 1 }.point("facing")?.unwrap_or_default();
        let enter = given.point("enter")?;
        let figure = |look, points| Figure { look, id: id.clone(), points, facing, enter };
        match (style.kind, to) {
            _ if points.is_empty() => {}
            (ShapeKind::Path, _) => {
                self.paths.extend(id.clone().map(|id| (id, figures.len())));
                figures.push(figure(self.look(style), points));
            }
            (ShapeKind::Line | ShapeKind::Arrow, None) => drop(given.points("to")?),
            (ShapeKind::Line | ShapeKind::Arrow, Some(to)) => {
                let is_arrow = style.kind == ShapeKind::Arrow;
                let look = self.look(ShapeStyle { kind: ShapeKind::Line, ..style.clone() });
                let tip = is_arrow.then(|| self.look(style));
                for from in points {
                    figures.push(figure(look.clone(), vec![from, to]));
                    figures.extend(tip.clone().map(|tip| Figure {
                        id: id.as_ref().map(|id| format!("tip of {id}")),
                        facing: zip(to, from, |to, from| to - from),
                        ..Figure::new(tip, vec![to])
                    }));
                }
            }
            (ShapeKind::Box | ShapeKind::Outline, Some(to)) => {
                for (centre, span) in points.into_iter().map(|from| between(from, to)) {
                    figures.push(figure(
                        self.look(ShapeStyle { span, ..style.clone() }),
                        vec![centre],
                    ));
                }
            }
            _ => {
                let look = self.look(style);
                figures.extend(points.into_iter().map(|point| figure(look.clone(), vec![point])));
            }
        }
        Ok(())
    }

    fn look(&mut self, style: ShapeStyle) -> SharedLook {
        self.looks.entry(style).or_insert_with_key(|style| style.look().into()).clone()
    }
}

fn blank() -> Picture {
    let settings = SceneSettings {
        low: [0; 3],
        high: [0; 3],
        solid: false,
        fill: Colour::NIGHT,
        camera: [25, 25, 100],
        unit: 1,
        pace: 1,
        speed: None,
        caption: String::new(),
    };
    Picture { settings, figures: Vec::new(), events: Vec::new() }
}

/// The middle of two points, and how far apart they are along each axis.
fn between(from: Point, to: Point) -> (Point, Point) {
    (zip(from, to, i32::midpoint), zip(from, to, |from, to| (to - from).abs()))
}
