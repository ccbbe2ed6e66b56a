//! What tells seats apart: each has a colour and, for those who cannot rely on that, a symbol.

use std::f64::consts::TAU;

use super::colour::NAMED;
use super::{Colour, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SeatSymbol {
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

/// A seat's colour and symbol.
#[derive(Clone, Copy, Debug)]
pub struct SeatStyle {
    pub colour: Colour,
    pub symbol: SeatSymbol,
}

/// A seat that is named after a colour gets it, and one named `x` or `o` gets that symbol.
pub fn seat_styles(seats: &[String]) -> Vec<SeatStyle> {
    use SeatSymbol::*;
    let named: Vec<Option<Colour>> = seats.iter().map(|name| Colour::read(name)).collect();
    let palette = NAMED[..10].iter().map(|(_, rgb)| Colour::hex(*rgb));
    let mut spare = palette.filter(|colour| !named.contains(&Some(*colour))).cycle();
    let style = |(seat, name): (usize, &String)| {
        let symbol = match name.to_lowercase().trim_end_matches("player") {
            "x" if seats.len() <= 6 => Cross,
            "o" if seats.len() <= 6 => Ring,
            _ => *[Dot, Triangle, Square, Diamond, Star, Plus, Cross, Ring]
                .get(seat)
                .unwrap_or(&Number(seat + 1)),
        };
        SeatStyle { colour: named[seat].or_else(|| spare.next()).unwrap_or(Colour::WHITE), symbol }
    };
    seats.iter().enumerate().map(style).collect()
}

impl SeatSymbol {
    pub fn glyph(self) -> String {
        match self {
            SeatSymbol::Dot => "●",
            SeatSymbol::Triangle => "▲",
            SeatSymbol::Square => "■",
            SeatSymbol::Diamond => "◆",
            SeatSymbol::Star => "★",
            SeatSymbol::Plus => "+",
            SeatSymbol::Cross => "X",
            SeatSymbol::Ring => "O",
            SeatSymbol::Number(number) => return number.to_string(),
        }
        .to_owned()
    }

    /// The symbol, about `size` across.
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
            SeatSymbol::Dot => return Form::Disc { size: size * 4 / 5 },
            SeatSymbol::Square => return Form::Box { size: [size * 3 / 4; 3], corner: 0 },
            SeatSymbol::Number(_) => return Form::Text { size, text: self.glyph() },
            SeatSymbol::Triangle => vec![round(3, &[0.58])],
            SeatSymbol::Diamond => vec![round(4, &[0.56])],
            SeatSymbol::Star => vec![round(10, &[0.6, 0.27])],
            SeatSymbol::Ring => vec![round(20, &[0.5]), round(20, &[0.32])],
            SeatSymbol::Plus => vec![arms([[-0.16, 0.5], [0.16, 0.5], [0.16, 0.16]])],
            SeatSymbol::Cross => vec![arms([[0.0, 0.13], [0.34, 0.47], [0.47, 0.34]])],
        };
        let scale =
            |corner: [f64; 2]| corner.map(|length| (length * f64::from(size)).round() as i32);
        let loops = loops.into_iter().map(|corners| corners.into_iter().map(scale).collect());
        Form::Polygon { size, loops: loops.collect() }
    }
}
