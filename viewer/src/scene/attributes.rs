//! Reads a shape's kind and attributes.

use std::ops::RangeInclusive;

use agon_core::{Seat, Shape, Value, closest, listed};

use super::colour::NAMED;
use super::{CELL, Colour, Point, SeatStyle};

/// No length or coordinate goes beyond this, so that sums of them do not overflow.
const FAR: i64 = 10_000_000;

const MAX_TEXT_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeKind {
    Board,
    Camera,
    Caption,
    Event,
    Disc,
    Ball,
    Sector,
    Box,
    Outline,
    Ring,
    Cross,
    Star,
    Piece,
    Face,
    Card,
    Text,
    Line,
    Arrow,
    Path,
}

/// Only the rules draw the first so many of [`KINDS`].
const OF_THE_RULES: usize = 4;
const KINDS: [(&str, ShapeKind); 19] = [
    ("board", ShapeKind::Board),
    ("camera", ShapeKind::Camera),
    ("caption", ShapeKind::Caption),
    ("event", ShapeKind::Event),
    ("disc", ShapeKind::Disc),
    ("ball", ShapeKind::Ball),
    ("sector", ShapeKind::Sector),
    ("box", ShapeKind::Box),
    ("outline", ShapeKind::Outline),
    ("ring", ShapeKind::Ring),
    ("cross", ShapeKind::Cross),
    ("star", ShapeKind::Star),
    ("piece", ShapeKind::Piece),
    ("face", ShapeKind::Face),
    ("card", ShapeKind::Card),
    ("text", ShapeKind::Text),
    ("line", ShapeKind::Line),
    ("arrow", ShapeKind::Arrow),
    ("path", ShapeKind::Path),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Plain,
    Lines,
    Checks,
    Stripes,
}

const PATTERNS: [(&str, Pattern); 4] = [
    ("plain", Pattern::Plain),
    ("lines", Pattern::Lines),
    ("checks", Pattern::Checks),
    ("stripes", Pattern::Stripes),
];

/// Why a shape cannot be drawn, as the end of a sentence about it.
#[derive(Debug, thiserror::Error)]
pub enum ShapeError {
    #[error("only the rules can")]
    NotAMark,
    #[error("there is no {what} `{name}`; did you mean `{meant}`?")]
    Misspelt { what: &'static str, name: String, meant: &'static str },
    #[error("there is no {what} `{name}`; there are {}", listed(known, 30))]
    Unknown { what: &'static str, name: String, known: Vec<&'static str> },
    #[error("`{name}` must be a whole number from {} to {}, not {value}", range.start(), range.end())]
    NotInRange { name: &'static str, range: RangeInclusive<i32>, value: Value },
    #[error("`{name}` must be a position such as (3, 4), not {value}")]
    NotAPosition { name: &'static str, value: Value },
    #[error("`fill` must be a colour or a seat, not {0}")]
    NotAColour(Value),
    #[error("it needs `{0}`, a position such as (3, 4)")]
    NoPosition(&'static str),
    #[error("it needs `to`, its far corner, such as (8, 8)")]
    NoFarCorner,
}

fn look_up<T: Copy>(
    what: &'static str,
    name: &str,
    table: &[(&'static str, T)],
) -> Result<T, ShapeError> {
    let found = table.iter().find(|(known, _)| *known == name).map(|(_, found)| *found);
    found.ok_or_else(|| unknown(what, name, table.iter().map(|(known, _)| *known)))
}

fn unknown(
    what: &'static str,
    name: &str,
    known: impl Iterator<Item = &'static str>,
) -> ShapeError {
    let (name, known) = (name.to_owned(), Vec::from_iter(known));
    match closest(&name, known.iter().copied()) {
        Some(meant) => ShapeError::Misspelt { what, name, meant },
        None => ShapeError::Unknown { what, name, known },
    }
}

/// One shape, on a board with `unit` steps of position to a cell.
pub struct Attributes<'a> {
    pub shape: &'a Shape,
    pub unit: i32,
}

impl Attributes<'_> {
    /// The shape's kind, if it has only attributes that this kind takes.
    pub fn kind(&self, is_mark: bool) -> Result<ShapeKind, ShapeError> {
        let (barred, allowed) = KINDS.split_at(if is_mark { OF_THE_RULES } else { 0 });
        if barred.iter().any(|(name, _)| **name == *self.shape.kind) {
            return Err(ShapeError::NotAMark);
        }
        let kind = look_up("shape", &self.shape.kind, allowed)?;
        let known: &[&str] = match kind {
            ShapeKind::Board => &["to", "corner", "fill", "pattern", "unit", "pace", "speed"],
            ShapeKind::Camera => &["turn", "tilt", "zoom"],
            ShapeKind::Caption | ShapeKind::Event => &["text", "fill"],
            ShapeKind::Path => &["at", "fill", "size", "id", "opacity", "width", "taper"],
            ShapeKind::Sector => &["at", "fill", "size", "id", "opacity", "facing", "angle"],
            ShapeKind::Face => &["at", "fill", "size", "id", "opacity", "facing", "tongue"],
            _ => &["at", "fill", "size", "id", "to", "text", "facing", "opacity", "width", "enter"],
        };
        match self.shape.attributes.iter().find(|(name, _)| !known.contains(&&**name)) {
            Some((name, _)) => Err(unknown("attribute", name, known.iter().copied())),
            None => Ok(kind),
        }
    }

    /// An attribute that is undefined counts as not given.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let found = self.shape.attributes.iter().find(|(known, _)| **known == *name);
        found.map(|(_, value)| value).filter(|value| **value != Value::Undef)
    }

    pub fn number(
        &self,
        name: &'static str,
        range: RangeInclusive<i32>,
    ) -> Result<Option<i32>, ShapeError> {
        let read =
            |value: &Value| {
                let number = if let Value::Int(n) = value { i32::try_from(*n).ok() } else { None };
                number.filter(|number| range.contains(number)).ok_or_else(|| {
                    ShapeError::NotInRange { name, range: range.clone(), value: value.clone() }
                })
            };
        self.get(name).map(read).transpose()
    }

    pub fn point(&self, name: &'static str) -> Result<Option<Point>, ShapeError> {
        self.get(name).map(|value| self.position(name, value)).transpose()
    }

    /// One position, or a set or list of them. A hidden or undefined one draws nothing.
    pub fn points(&self, name: &'static str) -> Result<Vec<Point>, ShapeError> {
        match self.get(name) {
            Some(Value::Set(values) | Value::Tuple(values))
                if !matches!(values.first(), Some(Value::Int(_))) =>
            {
                values.iter().map(|value| self.position(name, value)).collect()
            }
            None if self.shape.attributes.iter().all(|(known, _)| **known != *name) => {
                Err(ShapeError::NoPosition(name))
            }
            _ => Ok(self.point(name)?.into_iter().collect()),
        }
    }

    fn position(&self, name: &'static str, value: &Value) -> Result<Point, ShapeError> {
        let wrong = || ShapeError::NotAPosition { name, value: value.clone() };
        let Value::Tuple(fields) = value else { return Err(wrong()) };
        if !(2..=3).contains(&fields.len()) {
            return Err(wrong());
        }
        let mut point = [0; 3];
        for (axis, field) in point.iter_mut().zip(fields) {
            let Value::Int(steps) = field else { return Err(wrong()) };
            *axis = length(*steps, self.unit);
        }
        Ok(point)
    }

    /// The colour of `fill`, and the seat if it names one.
    pub fn fill(
        &self,
        seats: &[(String, SeatStyle)],
    ) -> Result<Option<(Colour, Option<Seat>)>, ShapeError> {
        let name = match self.get("fill") {
            Some(Value::Symbol(name)) => name,
            Some(value) => return Err(ShapeError::NotAColour(value.clone())),
            None => return Ok(None),
        };
        match (seats.iter().position(|(seat, _)| **seat == **name), Colour::read(name)) {
            (Some(seat), _) => Ok(Some((seats[seat].1.colour, Some(seat)))),
            (None, Some(colour)) => Ok(Some((colour, None))),
            (None, None) => {
                let names = NAMED.iter().map(|(name, _)| *name).chain(["#rrggbb"]);
                Err(unknown("colour", name, names))
            }
        }
    }

    /// What a shape has in common with the same thing in other steps.
    pub fn id(&self) -> Option<String> {
        self.get("id").map(|id| format!("{} {id}", self.shape.kind))
    }

    pub fn pattern(&self) -> Result<Pattern, ShapeError> {
        let read = |value: &Value| look_up("pattern", &value.to_string(), &PATTERNS);
        self.get("pattern").map_or(Ok(Pattern::Checks), read)
    }

    pub fn text(&self) -> Option<String> {
        let text = joined(self.get("text")?);
        Some(text.chars().take(MAX_TEXT_CHARS).collect())
    }
}

/// A tuple that holds some text is written without brackets or commas: `("Score ", 3)`.
fn joined(value: &Value) -> String {
    match value {
        Value::Tuple(fields) if fields.iter().any(|field| matches!(field, Value::Symbol(_))) => {
            fields.iter().map(joined).collect()
        }
        _ => value.to_string(),
    }
}

/// How long so many steps of position are, with `unit` of them to a cell.
pub fn length(steps: i64, unit: i32) -> i32 {
    (steps.saturating_mul(CELL.into()) / i64::from(unit)).clamp(-FAR, FAR) as i32
}
