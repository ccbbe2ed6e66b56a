//! What tells seats apart: each has a colour and, for those who cannot rely on that, an emblem.

use std::f64::consts::TAU;

use super::colour::NAMED;
use super::{Colour, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Emblem {
    Dot,
    Triangle,
    Square,
    Diamond,
    Star,
    Plus,
    Cross,
    Ring,
    Number(usize),
}

/// A seat's colour and emblem.
#[derive(Clone, Copy, Debug)]
pub struct Livery {
    pub colour: Colour,
    pub emblem: Emblem,
}

/// A seat that is named after a colour gets it, and one named `x` or `o` gets that emblem.
pub fn liveries(seats: &[String]) -> Vec<Livery> {
    use Emblem::*;
    let named: Vec<Option<Colour>> = seats.iter().map(|name| Colour::read(name)).collect();
    let palette = NAMED[..10].iter().map(|(_, rgb)| Colour::hex(*rgb));
    let mut spare = palette.filter(|colour| !named.contains(&Some(*colour))).cycle();
    let livery = |(seat, name): (usize, &String)| {
        let emblem = match name.to_lowercase().trim_end_matches("player") {
            "x" if seats.len() <= 6 => Cross,
            "o" if seats.len() <= 6 => Ring,
            _ => *[Dot, Triangle, Square, Diamond, Star, Plus, Cross, Ring]
                .get(seat)
                .unwrap_or(&Number(seat + 1)),
        };
        Livery { colour: named[seat].or_else(|| spare.next()).unwrap_or(Colour::WHITE), emblem }
    };
    seats.iter().enumerate().map(livery).collect()
}

impl Emblem {
    pub fn glyph(self) -> String {
        match self {
            Emblem::Dot => "●",
            Emblem::Triangle => "▲",
            Emblem::Square => "■",
            Emblem::Diamond => "◆",
            Emblem::Star => "★",
            Emblem::Plus => "+",
            Emblem::Cross => "X",
            Emblem::Ring => "O",
            Emblem::Number(number) => return number.to_string(),
        }
        .to_owned()
    }

    /// The emblem, about `size` across.
    pub fn form(self, size: i32) -> Form {
        // Corners evenly spaced around the centre, clockwise from north, at `radii` in turn.
        let round = |corners: usize, radii: &[f64]| -> Vec<[f64; 2]> {
            let corner = |(index, radius): (usize, &f64)| {
                let (sin, cos) = (TAU * index as f64 / corners as f64).sin_cos();
                [radius * sin, radius * cos]
            };
            radii.iter().cycle().take(corners).enumerate().map(corner).collect()
        };
        // One arm of four, repeated.
        let arms = |arm: [[f64; 2]; 3]| -> Vec<[f64; 2]> {
            let turns = std::iter::successors(Some(arm), |arm| Some(arm.map(|[x, y]| [y, -x])));
            turns.take(4).flatten().collect()
        };
        let loops = match self {
            Emblem::Dot => return Form::Disc { size: size * 4 / 5 },
            Emblem::Square => return Form::Box { size: [size * 3 / 4; 3], corner: 0 },
            Emblem::Number(_) => return Form::Text { size, text: self.glyph() },
            Emblem::Triangle => vec![round(3, &[0.58])],
            Emblem::Diamond => vec![round(4, &[0.56])],
            Emblem::Star => vec![round(10, &[0.6, 0.27])],
            Emblem::Ring => vec![round(20, &[0.5]), round(20, &[0.32])],
            Emblem::Plus => vec![arms([[-0.16, 0.5], [0.16, 0.5], [0.16, 0.16]])],
            Emblem::Cross => vec![arms([[0.0, 0.13], [0.34, 0.47], [0.47, 0.34]])],
        };
        let scale =
            |corner: [f64; 2]| corner.map(|length| (length * f64::from(size)).round() as i32);
        let loops = loops.into_iter().map(|corners| corners.into_iter().map(scale).collect());
        Form::Polygon { size, loops: loops.collect() }
    }
}
