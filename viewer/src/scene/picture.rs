//! The few primitives that every painter knows.
//!
//! Lengths are hundredths of a cell. `x` points east, `y` north and `z` up.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use agon_core::Seat;
use serde::Serialize;

use super::Colour;

/// The side of a cell.
pub const CELL: i32 = 100;

/// The length over which a look tapers. `web/src/viewer/motion.ts` has it too.
const TAPER_LENGTH: f64 = 400.0;

pub type Point = [i32; 3];

#[derive(Clone, Debug)]
pub struct Picture {
    pub settings: SceneSettings,
    /// From back to front.
    pub figures: Vec<Figure>,
    pub events: Vec<SceneEvent>,
}

/// What a picture shows of the world, and from where.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SceneSettings {
    pub low: Point,
    pub high: Point,
    /// Whether it has three dimensions.
    pub solid: bool,
    pub fill: Colour,
    /// Degrees around the upright axis, degrees above the ground, and percent of magnification.
    pub camera: [i32; 3],
    /// How many steps of the rules' positions make a cell.
    pub unit: i32,
    /// A change may be spread over this many steps, so that those who take turns move together.
    pub pace: u32,
    /// Steps per second at normal speed, if the rules say.
    pub speed: Option<u32>,
    pub caption: String,
}

/// A look at a place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Figure {
    pub look: SharedLook,
    /// Figures of successive pictures with one identity are one thing that moves.
    pub id: Option<String>,
    /// The look's line runs through these, and its parts are stamped on each.
    pub points: Vec<Point>,
    /// Where the look's `x` axis points. All zero is east.
    pub facing: Point,
    /// Where a new figure comes from.
    pub enter: Option<Point>,
}

/// Something that is worth a mark on the time line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneEvent {
    pub text: String,
    pub seat: Option<Seat>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Look {
    /// Colours and widths of the line, from back to front.
    pub lines: Vec<(Colour, i32)>,
    /// By how many percent the line and the parts have narrowed at the last point.
    pub taper: i32,
    pub parts: Vec<Part>,
    /// What stands for the parts where there is only room for characters.
    #[serde(skip)]
    pub glyph: Option<(String, Colour)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Part {
    #[serde(flatten)]
    pub form: Form,
    pub role: PartRole,
    pub at: Point,
    pub fill: Option<Colour>,
    /// The colour and width of the outline.
    pub edge: Option<(Colour, i32)>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "form", rename_all = "lowercase")]
pub enum Form {
    /// In three dimensions a ball.
    Disc {
        size: i32,
    },
    /// In three dimensions a cuboid.
    Box {
        size: Point,
        corner: i32,
    },
    /// Filled by the even-odd rule. In three dimensions a gem of the given size.
    Polygon {
        size: i32,
        loops: Vec<Vec<[i32; 2]>>,
    },
    Text {
        size: i32,
        text: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PartRole {
    /// The thing itself, which is a solid in three dimensions.
    Body,
    /// Decoration that only flat pictures have.
    Trim,
    /// Stays upright and faces the viewer.
    Badge,
}

/// A look that compares by address: a builder makes each one once.
#[derive(Clone, Debug)]
pub struct SharedLook(Rc<Look>);

impl From<Look> for SharedLook {
    fn from(look: Look) -> SharedLook {
        SharedLook(Rc::new(look))
    }
}

impl Deref for SharedLook {
    type Target = Look;

    fn deref(&self) -> &Look {
        &self.0
    }
}

impl PartialEq for SharedLook {
    fn eq(&self, other: &SharedLook) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedLook {}

impl Hash for SharedLook {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

impl Figure {
    pub fn new(look: SharedLook, points: Vec<Point>) -> Figure {
        Figure { look, id: None, points, facing: [0; 3], enter: None }
    }

    /// For each point, the share of its full size that the look has there.
    pub fn scales(&self) -> Vec<f64> {
        let mut scales = vec![1.0; self.points.len()];
        let mut left = TAPER_LENGTH;
        for at in (1..self.points.len()).rev() {
            scales[at] -= f64::from(self.look.taper) / 100.0 * (left / TAPER_LENGTH).powi(2);
            let [x, y, z] = zip(self.points[at], self.points[at - 1], |a, b| a - b).map(f64::from);
            left = (left - x.hypot(y).hypot(z)).max(0.0);
        }
        scales
    }

    /// The middles of the lowest and the highest cell that it covers around each point.
    pub fn corners(&self) -> impl Iterator<Item = Point> {
        let size = |part: &Part| match part.form {
            Form::Box { size, .. } => size,
            Form::Disc { size } | Form::Polygon { size, .. } | Form::Text { size, .. } => [size; 3],
        };
        let size = self.look.parts.iter().map(size).fold([CELL; 3], |a, b| zip(a, b, i32::max));
        self.points.iter().flat_map(move |point| {
            [-1, 1].map(|side| zip(*point, size, |at, size| at + side * (size - CELL) / 2))
        })
    }

    /// How far the look is turned from east, anticlockwise, in radians.
    pub fn angle(&self) -> f64 {
        f64::from(self.facing[1]).atan2(self.facing[0].into())
    }
}

impl Part {
    pub fn new(role: PartRole, form: Form, fill: Option<Colour>) -> Part {
        Part { form, role, at: [0; 3], fill, edge: None }
    }

    pub fn at(self, at: Point) -> Part {
        Part { at, ..self }
    }

    pub fn edge(self, colour: Colour, width: i32) -> Part {
        Part { edge: Some((colour, width)), ..self }
    }

    /// Where the part lies in a flat picture when its look is at `point`, turned by `angle`.
    pub fn centre(&self, point: Point, angle: f64) -> [f64; 2] {
        let ([x, y, _], (sin, cos)) = (self.at.map(f64::from), angle.sin_cos());
        [f64::from(point[0]) + x * cos - y * sin, f64::from(point[1]) + x * sin + y * cos]
    }
}

/// The lowest and the highest corner of the box around `points`.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> Option<(Point, Point)> {
    points
        .into_iter()
        .map(|point| (point, point))
        .reduce(|(low, high), (point, _)| (zip(low, point, i32::min), zip(high, point, i32::max)))
}

/// Combines two points axis by axis.
pub fn zip(a: Point, b: Point, combine: impl Fn(i32, i32) -> i32) -> Point {
    std::array::from_fn(|axis| combine(a[axis], b[axis]))
}
