//! Colours, and their names in rules and marks.

use std::fmt;

use serde::{Serialize, Serializer};

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour(pub [u8; 4]);

/// The first ten are also those of seats that are not named after a colour.
pub const NAMED: [(&str, u32); 18] = [
    ("blue", 0x4c9aff),
    ("orange", 0xff9838),
    ("green", 0x3ecf7a),
    ("pink", 0xff85c2),
    ("yellow", 0xffd43b),
    ("purple", 0xab7df8),
    ("cyan", 0x38d9e6),
    ("red", 0xf5524f),
    ("lime", 0xb5e853),
    ("brown", 0xb07d4f),
    ("white", 0xf4f4f0),
    ("black", 0x23252b),
    ("grey", 0x8b94a7),
    ("gray", 0x8b94a7),
    ("gold", 0xe8b923),
    ("night", 0x1b2436),
    ("grass", 0x2b7d46),
    ("wood", 0xc9a16b),
];

impl Colour {
    pub const WHITE: Colour = Colour::hex(0xffffff);
    pub const BLACK: Colour = Colour::hex(0x0b0e14);
    pub const NIGHT: Colour = Colour::hex(0x1b2436);

    pub const fn hex(rgb: u32) -> Colour {
        Colour((rgb << 8 | 0xff).to_be_bytes())
    }

    /// Reads a name, `#rgb` or `#rrggbb`.
    pub fn read(text: &str) -> Option<Colour> {
        let Some(digits) = text.strip_prefix('#') else {
            let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
            return named.map(|(_, rgb)| Colour::hex(*rgb));
        };
        let digits: Vec<u32> = digits.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
        match digits.len() {
            3 => Some(digits.iter().fold(0, |rgb, digit| rgb << 8 | (digit * 0x11))),
            6 => Some(digits.iter().fold(0, |rgb, digit| rgb << 4 | digit)),
            _ => None,
        }
        .map(Colour::hex)
    }

    /// This colour, `percent` of the way to `other`. Its opacity stays.
    pub fn towards(mut self, other: Colour, percent: i32) -> Colour {
        for (own, other) in self.0.iter_mut().zip(other.0).take(3) {
            *own = (i32::from(*own) + (i32::from(other) - i32::from(*own)) * percent / 100) as u8;
        }
        self
    }

    /// This colour with `percent` of its opacity.
    pub fn faded(mut self, percent: i32) -> Colour {
        self.0[3] = (i32::from(self.0[3]) * percent / 100) as u8;
        self
    }

    /// Percent of opacity.
    pub fn opacity(self) -> i32 {
        i32::from(self.0[3]) * 100 / 255
    }

    /// Black or white, whichever is easier to read on this colour.
    pub fn ink(self) -> Colour {
        let [red, green, blue, _] = self.0.map(u32::from);
        if 3 * red + 6 * green + blue > 1100 { Colour::BLACK } else { Colour::WHITE }
    }

    /// The colour of an outline or a pattern on this colour.
    pub fn shade(self) -> Colour {
        self.towards(self.ink(), 40)
    }
}

/// `#rrggbb`, without the opacity.
impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", u32::from_be_bytes(self.0) >> 8)
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{self}{:02x}", self.0[3]))
    }
}
