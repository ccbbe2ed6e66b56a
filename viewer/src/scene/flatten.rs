//! A flat picture of a solid one, for painters without depth.

use super::picture::{bounds, zip};
use super::{
    CELL, Colour, Figure, Form, Look, Part, PartRole, Picture, Point, SceneSettings, SharedLook,
};

/// `picture` in parallel projection, from `turn` degrees east of south and `tilt` above the ground.
pub fn flatten(picture: &Picture, turn: i32, tilt: i32) -> Picture {
    let SceneSettings { low, high, fill, .. } = picture.settings;
    let [(turn_sin, turn_cos), (tilt_sin, tilt_cos)] =
        [turn, tilt].map(|degrees| f64::from(degrees).to_radians().sin_cos());
    // The third coordinate is the distance from the viewer.
    let project = |point: Point| {
        let [x, y, z] = point.map(f64::from);
        let (right, away) = (x * turn_cos + y * turn_sin, y * turn_cos - x * turn_sin);
        [right, z * tilt_cos + away * tilt_sin, away * tilt_cos - z * tilt_sin]
            .map(|length| length.round() as i32)
    };
    let corner = |bits: usize| -> Point {
        project(std::array::from_fn(|axis| if bits >> axis & 1 == 1 { high } else { low }[axis]))
    };
    let thread = |percent| -> SharedLook {
        Look { lines: vec![(Colour::WHITE.faded(percent), 3)], ..Look::default() }.into()
    };
    let (edge, plumb) = (thread(30), thread(20));

    // A line is cut into pieces, since other things pass between them.
    let mut figures = Vec::new();
    for figure in &picture.figures {
        let points: Vec<Point> = figure.points.iter().copied().map(project).collect();
        let look = SharedLook::from(Look { taper: 0, ..Look::clone(&figure.look) });
        let piece = |points: &[Point]| Figure {
            look: look.clone(),
            points: points.to_vec(),
            facing: project(figure.facing),
            ..figure.clone()
        };
        figures.extend(points.windows(points.len().min(2)).map(piece));
        if let [[x, y, _]] = figure.points[..] {
            figures.push(Figure::new(plumb.clone(), vec![project([x, y, low[2]]), points[0]]));
        }
    }
    for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
        if bits & axis == 0 {
            figures.push(Figure::new(edge.clone(), vec![corner(bits), corner(bits | axis)]));
        }
    }
    figures.sort_by_key(|figure| {
        let farthest = figure.points.iter().map(|point| point[2]).max();
        (std::cmp::Reverse(farthest), figure.points.len() == 1)
    });

    let (low, high) = bounds((0..8).map(corner)).unwrap_or_default();
    let ground = Form::Box { size: zip(high, low, |high, low| high - low), corner: CELL / 4 };
    let floor = [0, 1, 3, 2].map(corner).map(|[x, y, _]| [x, y]).to_vec();
    let parts = vec![
        Part::new(PartRole::Body, ground, Some(fill)).at(zip(low, high, i32::midpoint)),
        Part::new(
            PartRole::Trim,
            Form::Polygon { size: 0, loops: vec![floor] },
            Some(Colour::WHITE.faded(8)),
        ),
    ];
    figures.insert(0, Figure::new(Look { parts, ..Look::default() }.into(), vec![[0; 3]]));
    let settings = SceneSettings { low, high, solid: false, ..picture.settings.clone() };
    Picture { settings, figures, events: Vec::new() }
}
