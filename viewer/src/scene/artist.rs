//! Turns shapes into a picture.

use agon_core::{Seat, Shape, Value};
use rustc_hash::FxHashMap;

use super::attributes::{Attributes, Kind, Reading, length};
use super::looks::Style;
use super::picture::{bounds, zip};
use super::{CELL, Colour, Event, Item, Livery, Picture, Point, SharedLook, Stage, liveries};

/// One mistake in a loop makes many messages, and the first few say it all.
const MAX_PROBLEMS: usize = 8;
const MAX_SIZE: i32 = 1_000_000;

pub struct Artist {
    pub seats: Vec<(String, Livery)>,
    /// What could not be drawn.
    pub problems: Vec<String>,
    looks: FxHashMap<Style, SharedLook>,
    /// Where the path with each identity is among the items being drawn.
    paths: FxHashMap<String, usize>,
    /// Steps of position to a cell on the latest board, which marks are drawn on too.
    unit: i32,
}

impl Artist {
    pub fn new(seats: &[String]) -> Artist {
        let seats = seats.iter().cloned().zip(liveries(seats)).collect();
        let (problems, looks, paths) = Default::default();
        Artist { seats, problems, looks, paths, unit: 1 }
    }

    pub fn complain(&mut self, problem: String) {
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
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
                self.complain(format!("the rules cannot draw `{}`: {problem}", shape.kind));
            }
        }
        if picture.stage.low == picture.stage.high {
            let points = picture.items.iter().flat_map(|item| item.points.iter().copied());
            picture.stage.solid = bounds(points).is_some_and(|(low, high)| low[2] != high[2]);
            let (low, high) =
                bounds(picture.items.iter().flat_map(Item::corners)).unwrap_or_default();
            picture.stage.low = low.map(|axis| axis - CELL);
            picture.stage.high = high.map(|axis| axis + CELL);
        }
        picture
    }

    /// What the bot of `seat` drew on the latest picture.
    pub fn marks<'a>(&mut self, seat: Seat, shapes: impl Iterator<Item = &'a Shape>) -> Vec<Item> {
        let mut picture = blank();
        self.paths.clear();
        for shape in shapes {
            if let Err(problem) = self.add(shape, Some(seat), &mut picture) {
                let seat = &self.seats[seat].0;
                self.complain(format!("{seat}'s bot cannot draw `{}`: {problem}", shape.kind));
            }
        }
        picture.items
    }

    /// Where a position of the rules lies in the latest picture.
    pub fn place(&self, steps: [i64; 2]) -> Point {
        [length(steps[0], self.unit), length(steps[1], self.unit), 0]
    }

    fn add(&mut self, shape: &Shape, author: Option<Seat>, picture: &mut Picture) -> Reading<()> {
        let given = Attributes { shape, unit: self.unit };
        let kind = given.kind(author.is_some())?;
        if kind == Kind::Path
            && let Some(path) = given.id().and_then(|id| self.paths.get(&id))
        {
            // A path has the look of its first part.
            picture.items[*path].points.extend(given.points("at")?);
            return Ok(());
        }
        let fill = given.fill(&self.seats)?;
        match kind {
            Kind::Board => self.board(shape, fill.map(|(colour, _)| colour), picture)?,
            Kind::Camera => {
                let angles = [("turn", -360..=360), ("tilt", -89..=89), ("zoom", 25..=400)];
                for (setting, (name, range)) in picture.stage.camera.iter_mut().zip(angles) {
                    *setting = given.number(name, range)?.unwrap_or(*setting);
                }
            }
            Kind::Caption => picture.stage.caption = given.text().unwrap_or_default(),
            Kind::Event => {
                let seat = fill.and_then(|(_, seat)| seat);
                picture.events.extend(given.text().map(|text| Event { text, seat }));
            }
            _ => {
                let own = author.map(|seat| (self.seats[seat].1.colour, None));
                let (fill, seat) = fill.or(own).unwrap_or((picture.stage.fill.ink(), None));
                let style = Style {
                    emblem: seat.map(|seat| self.seats[seat].1.emblem),
                    size: given.number("size", 0..=MAX_SIZE)?,
                    width: given.number("width", 0..=MAX_SIZE)?,
                    // A mark lets the board show through.
                    opacity: given
                        .number("opacity", 0..=100)?
                        .or(author.filter(|_| kind != Kind::Text).map(|_| 70))
                        .unwrap_or(100),
                    taper: given.number("taper", 0..=100)?.unwrap_or(0),
                    angle: given.number("angle", 0..=360)?.unwrap_or(90),
                    tongue: given.number("tongue", 0..=200)?.unwrap_or(0),
                    text: given.text(),
                    has_halo: author.is_some(),
                    turns: given.get("facing").is_some(),
                    ..Style::new(kind, fill)
                };
                self.figure(&given, style, &mut picture.items)?;
            }
        }
        Ok(())
    }

    fn board(&mut self, shape: &Shape, fill: Option<Colour>, picture: &mut Picture) -> Reading<()> {
        self.unit = Attributes { shape, unit: 1 }.number("unit", 1..=MAX_SIZE)?.unwrap_or(1);
        let given = Attributes { shape, unit: self.unit };
        let to = given.point("to")?.ok_or("it needs `to`, its far corner, such as (8, 8)")?;
        let stage = &mut picture.stage;
        stage.solid = matches!(given.get("to"), Some(Value::Tuple(fields)) if fields.len() == 3);
        let from = given.point("corner")?.unwrap_or([CELL / self.unit; 3]);
        stage.low = zip(from, to, |from, to| from.min(to) - CELL / 2);
        stage.high = zip(from, to, |from, to| from.max(to) + CELL / 2);
        stage.unit = self.unit;
        stage.fill = fill.unwrap_or(stage.fill);
        stage.pace = given.number("pace", 0..=64)?.unwrap_or(1).max(1) as u32;
        stage.speed = given.number("speed", 1..=1000)?.map(i32::unsigned_abs);
        let pattern = given.pattern()?;
        if !stage.solid {
            let (centre, span) = between(from, to);
            let look = self.look(Style { span, pattern, ..Style::new(Kind::Board, stage.fill) });
            picture.items.push(Item::new(look, vec![[centre[0], centre[1], 0]]));
        }
        Ok(())
    }

    fn figure(&mut self, given: &Attributes, style: Style, items: &mut Vec<Item>) -> Reading<()> {
        let (points, to) = (given.points("at")?, given.point("to")?);
        let id = given.id();
        // Only its direction counts, which must not be rounded away on a fine board.
        let facing =
            Attributes { shape: given.shape, unit: 1 }.point("facing")?.unwrap_or_default();
        let enter = given.point("enter")?;
        let item = |look, points| Item { look, id: id.clone(), points, facing, enter };
        match (style.kind, to) {
            _ if points.is_empty() => {}
            (Kind::Path, _) => {
                self.paths.extend(id.clone().map(|id| (id, items.len())));
                items.push(item(self.look(style), points));
            }
            (Kind::Line | Kind::Arrow, None) => drop(given.points("to")?),
            (Kind::Line | Kind::Arrow, Some(to)) => {
                let is_arrow = style.kind == Kind::Arrow;
                let look = self.look(Style { kind: Kind::Line, ..style.clone() });
                let tip = is_arrow.then(|| self.look(style));
                for from in points {
                    items.push(item(look.clone(), vec![from, to]));
                    items.extend(tip.clone().map(|tip| Item {
                        id: id.as_ref().map(|id| format!("tip of {id}")),
                        facing: zip(to, from, |to, from| to - from),
                        ..Item::new(tip, vec![to])
                    }));
                }
            }
            (Kind::Box | Kind::Outline, Some(to)) => {
                for (centre, span) in points.into_iter().map(|from| between(from, to)) {
                    items.push(item(self.look(Style { span, ..style.clone() }), vec![centre]));
                }
            }
            _ => {
                let look = self.look(style);
                items.extend(points.into_iter().map(|point| item(look.clone(), vec![point])));
            }
        }
        Ok(())
    }

    fn look(&mut self, style: Style) -> SharedLook {
        self.looks.entry(style).or_insert_with_key(|style| style.look().into()).clone()
    }
}

fn blank() -> Picture {
    let stage = Stage {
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
    Picture { stage, items: Vec::new(), events: Vec::new() }
}

/// The middle of two points, and how far apart they are along each axis.
fn between(from: Point, to: Point) -> (Point, Point) {
    (zip(from, to, i32::midpoint), zip(from, to, |from, to| (to - from).abs()))
}
