//! Text and colours for the screen.

use std::io::{self, Write};

use agon_viewer::scene::Colour;
use ratatui::buffer::Buffer;
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Color = Color::Reset;
pub const DIM: Color = Color::from_u32(0x8b94a7);
pub const BRIGHT: Color = Color::from_u32(0xe8a013);
pub const BAD: Color = Color::from_u32(0xf5524f);

pub fn terminal_colour(Colour([red, green, blue, _]): Colour) -> Color {
    Color::Rgb(red, green, blue)
}

/// `text` on one row, with all that would steer a terminal spelt out.
pub fn span(text: &str, colour: Color) -> Span<'static> {
    Span::styled(agon_core::printable(text).replace(['\n', '\t'], " "), colour)
}

pub fn line(text: &str, colour: Color) -> Line<'static> {
    span(text, colour).into()
}

/// Writes the first rows of `buffer` without their colours.
pub fn print(buffer: &Buffer, rows: u16, out: &mut dyn Write) -> io::Result<()> {
    for row in buffer.content.chunks(buffer.area.width.into()).take(rows.into()) {
        let (mut text, mut column) = (String::new(), 0);
        while let Some(cell) = row.get(column) {
            text += cell.symbol();
            // A wide letter covers the next cell.
            column += cell.symbol().width().max(1);
        }
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}
