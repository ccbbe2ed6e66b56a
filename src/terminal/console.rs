//! The terminal itself. It draws on standard error, which leaves standard output to results.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use agon_viewer::scene::Colour;
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::{Color, Colors, Print, ResetColor, SetColors};
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};

use super::raster::{Row, printed};

/// Whether there is a screen to draw on and a keyboard to read.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The whole screen and single keys, until it is dropped.
pub struct Console {
    has_true_colour: bool,
}

impl Console {
    pub fn open() -> io::Result<Console> {
        #[cfg(unix)]
        restore_on_signals()?;
        terminal::enable_raw_mode()?;
        let has_true_colour = crossterm::style::available_color_count() > 256;
        let console = Console { has_true_colour };
        execute!(io::stderr(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)?;
        Ok(console)
    }

    /// Columns and rows.
    pub fn size(&self) -> [usize; 2] {
        let known = terminal::size().ok().filter(|(columns, rows)| *columns > 0 && *rows > 0);
        known.map_or([80, 24], |(columns, rows)| [columns.into(), rows.into()])
    }

    pub fn show(&self, rows: &[Row]) -> io::Result<()> {
        let ([columns, height], mut out) = (self.size(), Vec::new());
        for line in 0..height {
            let row = rows.get(line).map_or(&[][..], |row| &row[..row.len().min(columns - 1)]);
            queue!(out, cursor::MoveTo(0, line as u16))?;
            for run in
                Vec::from_iter(printed(row)).chunk_by(|a, b| (a.ink, a.back) == (b.ink, b.back))
            {
                let colours = Colors::new(self.colour(run[0].ink), self.colour(run[0].back));
                let text: String = run.iter().map(|letter| letter.glyph).collect();
                queue!(out, SetColors(colours), Print(text))?;
            }
            queue!(out, ResetColor, Clear(ClearType::UntilNewLine))?;
        }
        io::stderr().write_all(&out)
    }

    /// The next key, or `None` after `patience`. Ctrl-C is Esc, and a change of size is `Null`.
    pub fn key(&self, patience: Option<Duration>) -> io::Result<Option<KeyCode>> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        loop {
            if let Some(deadline) = deadline
                && !event::poll(deadline.saturating_duration_since(Instant::now()))?
            {
                return Ok(None);
            }
            match event::read()? {
                Event::Key(KeyEvent { kind: KeyEventKind::Release, .. }) => {}
                Event::Key(KeyEvent {
                    code: KeyCode::Char(letter),
                    modifiers: KeyModifiers::CONTROL,
                    ..
                }) => {
                    match letter {
                        'c' | 'd' => return Ok(Some(KeyCode::Esc)),
                        // What some terminals send for these keys, and all for a typed-ahead line.
                        'h' => return Ok(Some(KeyCode::Backspace)),
                        'j' => return Ok(Some(KeyCode::Enter)),
                        _ => {}
                    }
                }
                Event::Key(key) => return Ok(Some(key.code)),
                Event::Resize(..) => return Ok(Some(KeyCode::Null)),
                _ => {}
            }
        }
    }

    fn colour(&self, colour: Option<Colour>) -> Color {
        let Some(Colour([r, g, b, _])) = colour else { return Color::Reset };
        if self.has_true_colour {
            return Color::Rgb { r, g, b };
        }
        // xterm's palette: 24 greys from 8 in steps of 10, and a cube of 0, 95, 135, … 255.
        if r.max(g).max(b) - r.min(g).min(b) < 36 {
            return Color::AnsiValue(232 + (g.saturating_sub(3) / 10).min(23));
        }
        let level = |channel: u8| if channel < 48 { 0 } else { ((channel - 35) / 40).max(1) };
        Color::AnsiValue(16 + 36 * level(r) + 6 * level(g) + level(b))
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ =
            execute!(io::stderr(), ResetColor, cursor::Show, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

/// A signal ends the process without dropping anything. The thread outlives the console, since a
/// signal that has been handled once would be ignored without it.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(signal_hook::consts::TERM_SIGNALS)?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let _no_more_drawing = io::stderr().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}
